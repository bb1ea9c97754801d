## The account

account = Account
zone-label = Show and read times in
hint-zone = It is kept in this browser.
change-password = Change password
field-current-password = Current password
field-new-password = New password
done-password = Your password is changed, and you are logged out everywhere else.

## Tools

bookmarklet = Bookmarklet
bookmarklet-text = Drag this button to your bookmarks bar. On any page, a click on it opens the form with that page’s address.
bookmarklet-name = Shorten with Snowlink
new-key = New key
new-key-text = Copy the key now. It cannot be shown again.
create-key = Create key
api-reference = API reference
api-key-where = Each call needs a key. Make one under Tools → API keys, or run “snowlink key create”.
api-key-get = Get a key
field-name = Name
field-scope = Permission
hint-key-name = What it is for.
hint-key-expiry = It works until the end of this day. Leave it empty for no end.
scope-create = Create links only
scope-read = Read only
scope-write = Create, read and edit
scope-convert = Only report conversions
scope-admin = Everything, on all links
key = Key
user = User
never = Never
revoke = Revoke
done-revoked = The key is revoked.
no-keys = No keys yet
no-keys-text = Create one above to use the API from a script.

## Reports

report-text = Tell the administrator about a short link that leads to phishing, malware or spam.
field-short-link = Short link
field-reason = What is wrong with it?
report-send = Send report
done-reported = Thank you. The administrator will see your report.

## Administration

field-role = Role
invite = Invite somebody
invite-button = Make an invitation
default = Default
domain-form = Add a domain
domain-form-text = Point the domain at this server first. Each domain has its own slugs.
domain-add = Add domain
domain-exists = This domain is here already. To change its redirects, choose Edit beside it.
confirm-remove-domain = Remove this domain?
confirm-remove-domain-text = Its redirects are lost. Visitors who still come by its name get the default domain’s links.
confirm-remove-domain-button = Remove domain
field-root_url = The bare domain goes to
field-not_found_url = Unknown codes go to
hint-root_url = These pages stay at /-/ in any case.
hint-not_found_url = Leave it empty for the usual 404 page.
reported = Reported links
reported-target = When reported
reported-deleted = Deleted since
no-reports = Nothing is waiting
no-reports-text = Visitors report links through “Report a link”, at the foot of every page.
disable-link = Disable the link
ban-code = Keep the owner from remaking it
block-host = Block { $value }
dismiss = Dismiss
blocklist = Blocklist
blocklist-text = Links to these hosts and their subdomains stop working, and no new ones can be made.
field-hosts = Hosts, one on each line
block = Block
unblock = Unblock
confirm-block = Block these hosts?
confirm-block-text = Links that will stop working: { $value }. Unblocking brings them back.
confirm-block-ban = The link that you came from is also disabled, and its owner cannot enable it.
nodes = Nodes
nodes-text = The servers that have used this database in the last week. IDs have { $value } bits for datacenter and worker.
lease = Lease
lease-source = From
node-started = Started
node-seen = Last heard
node-leased = Held
node-unleased = Not held
node-silent = Silent
node-stopped = Stopped
seconds-ago = { $value } s ago
version = Version
decoder = ID decoder
field-code-or-id = A short link, code or ID
decode = Decode
id-id = ID
id-time = Time
id-datacenter = Datacenter
id-worker = Worker id
id-sequence = Sequence
