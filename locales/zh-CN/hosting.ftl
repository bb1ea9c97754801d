### Model-translated from the English.

warning-untrusted-proxy = 有请求经由 { $address } 转发，但它不是受信任的代理，因此其所有访客都被视为同一人并共用一个速率限制。如果这是你的代理，请将其地址或网段加入 SNOWLINK_TRUSTED_PROXIES。
warning-other-host = 短链接以 { $host } 开头，但自服务器启动以来没有任何请求使用该主机名。请将 SNOWLINK_BASE_URL 设为用户实际访问的地址，并让代理传递 Host 请求头。
warning-old-backup = 最近一次备份已超过两天。后续备份失败的原因见服务器日志。
backups = 备份
backups-off = 此服务器未启用备份。设置 SNOWLINK_BACKUP_FOLDER 后，每天会写入一份经过校验的备份。
backups-none = 尚无备份。如果一直没有出现，原因见服务器日志。
backups-latest = 最近一次备份于 { $time }，即 { $hours } 小时前。
