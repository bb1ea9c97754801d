## Every page

nav-main = Main
nav-links = Links
nav-stats = Statistics
nav-tools = Tools
nav-admin = Admin
nav-users = Users
nav-domains = Domains
nav-abuse = Abuse
nav-webhooks = Webhooks
nav-cluster = Cluster
nav-shortcuts = Shortcuts
nav-keys = API keys
nav-transfer = Import and export
nav-export = Export
report-link = Report a link
go-home = Back to the start
copy = Copy
copied = Copied
continue = Continue
save = Save
cancel = Cancel
remove = Remove
actions = Actions
done-saved = Saved.
done-removed = Removed.
error-not-found = Not found
error-not-allowed = Not allowed
error-unavailable = Back in a moment
error-other = That did not work

## Visitors

notice-unknown = This link does not exist
notice-unknown-text = Check it for a typing mistake. Capital and small letters can matter.
notice-deleted = This link was deleted
notice-deleted-text = Its owner removed it. Ask whoever gave it to you for a new one.
notice-blocked = This link is blocked
notice-blocked-text = It leads to a site that this server does not allow.
notice-disabled = This link is turned off
notice-disabled-text = It may be turned on again later.
notice-ended = This link has ended
notice-ended-text = It has expired, or was opened as often as it allows.
notice-scheduled = This link is not active yet
notice-scheduled-text = It starts to work at { $value } UTC.
gate-password = This link needs a password
gate-password-text = Whoever gave you the link can tell you the password.
gate-limited = This link has limited uses
gate-limited-text = Continuing uses one of them.
gate-confirm = Open this link?
gate-confirm-text = It asks first, so that programs which scan links do not open it.
preview = Where this link leads
preview-varies = Other visitors may be sent elsewhere, and so may you at another time.
preview-hidden = This link is protected, so its destination is not shown.
report-this = Report this link

## Logging in

log-in = Log in
log-in-sso = Log in with single sign-on
log-out = Log out
no-users-yet = There is no account yet. Open the set-up link that the server printed when it started, or run “snowlink user add NAME”.
setup = Welcome to Snowlink
setup-text = Create the administrator’s account. You can invite others afterwards.
join = You are invited
join-text = Choose a name and a password. Your role will be: { $value }.
create-account = Create account
field-user-name = Name or email
field-password = Password
hint-new-password = Eight or more characters.
role-admin = Administrator
role-member = Member
role-viewer = Viewer
