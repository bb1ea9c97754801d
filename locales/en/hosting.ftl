warning-untrusted-proxy = Requests are being forwarded by { $address }, which is not a trusted proxy, so its visitors all seem to be one and share one rate limit. If it is your proxy, add its address or range to SNOWLINK_TRUSTED_PROXIES.
warning-other-host = No request has named the host { $host } since this server started, though short links begin with it. Set SNOWLINK_BASE_URL to the address that people use, and have any proxy pass on the Host header.
warning-old-backup = The latest backup is more than two days old. The server’s log says why the next one failed.
backups = Backups
backups-off = This server makes no backups. Set SNOWLINK_BACKUP_FOLDER to have a verified one written each day.
backups-none = There is no backup yet. If none appears, the server’s log says why.
backups-latest = The latest backup was made at { $time }, { $hours } h ago.
