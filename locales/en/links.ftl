## Shortening

home = Make a long link short
home-text = Paste an address to get a short link and its QR code.
home-closed = This shortener is private
home-closed-text = Log in to make short links. An administrator can invite you.
home-closed-operator = Do you run this server? Open the set-up link that it printed at start, or run “snowlink user add NAME”. To let anyone shorten, set SNOWLINK_PUBLIC=true.
url-placeholder = Paste a long URL
shorten = Shorten
options = Custom slug and more options
made = Your short link
qr-code = QR code

## A link's fields

field-url = Destination
field-slug = Slug
field-domain = Domain
field-title = Title
field-tags = Tags
field-tag = Tag
field-owner = Owner
field-shared = Share with the team
field-team_edit = Let the team edit
field-disabled = Disabled
field-banned = Disabled by an administrator
field-starts_at = Starts
field-expires_at = Expires
field-tz = Time zone
field-max_clicks = Click limit
field-fallback_url = Fallback address
field-redirect_status = Kind of redirect
field-forward_query = Forward the query
field-forward_path = Forward the path
field-confirm = Ask before opening
field-rules = Rules
field-splits = A/B split
hint-slug = Leave it empty for a generated one.
hint-rename = The old slug keeps working.
hint-tags = Separate them with commas.
hint-shared = Every user can see the link and its statistics.
hint-disabled = Visitors are told that the link is turned off.
hint-max_clicks = Bots and previews do not count.
hint-confirm = Visitors press a button first, so mail scanners use up nothing. Setting a limit of 1 turns this on.
hint-fallback_url = Where visitors go once the link has ended.
hint-keep-password = Leave it empty to keep the current one.
hint-redirect_status = Browsers keep a permanent one for an hour.
hint-forward_query = /code?a=1 sets a=1 in the destination.
hint-forward_path = /code/a/b adds /a/b to the destination.
remove-password = Remove the password
status-301 = 301 Permanent
status-302 = 302 Temporary
status-307 = 307 Temporary, same method
status-308 = 308 Permanent, same method

## The list

your-links = Links
search = Search
any = Any
field-state = State
field-sort = Order
state-active = Active
state-scheduled = Not started
state-ended = Ended
state-disabled = Disabled
state-blocked = Blocked
sort-newest = Newest first
sort-oldest = Oldest first
sort-clicks = Most clicks
badge-rules = Rules
badge-shared = Shared
edit = Edit
edit-link = Edit { $value }
choose-link = Choose { $value }
choose-all = Choose all on this page
bulk-action = What to do with the chosen links
bulk-tag = Add tag
bulk-untag = Remove tag
bulk-disable = Disable
bulk-enable = Enable
bulk-transfer = Hand over
bulk-delete = Delete
bulk-tag-name = The tag to add or remove
bulk-apply = Apply to chosen
pages = Pages
first-page = First page
next-page = Next page
no-links = No links yet
no-links-text = Paste an address above, or import your links under Tools.
no-links-viewer = Links appear here when somebody shares them with the team.
no-matches = No link matches
no-matches-text = Try fewer words, or clear a filter.
done-deleted = Deleted.
done-nothing-chosen = Nothing was done: tick one or more links first.
done-no-tag = Nothing was done: type the tag first.
confirm-delete = Delete for good?
confirm-delete-text = The short links stop working, and their statistics are erased. Disabling can be undone; this cannot.
confirm-delete-button = Delete

## One link

nav-link = Link
nav-overview = Overview
link-blocked = This link can lead to a host that is blocked on this server, so visitors are not redirected.
ban-link = Keep the owner from enabling it
created = Created
aliases = Earlier slugs
preview-page = Preview page
history = History
no-history = Never edited
no-history-text = Each edit will be listed here, with who made it.
yes = yes
no = no
limits = Times and limits
redirect = Redirect
rules-text = The first rule whose conditions all hold decides where a visitor goes.
splits-text = Visitors whom no rule matches are shared among these addresses by weight, in place of the destination. Each visitor keeps getting the same one.
add-rule = Add a rule
add-another = Add another
move-up = Move up
language = Language
field-query = Query parameter
field-network = Network
field-after = From
field-before = Until
field-goes-to = Goes to
field-weight = Weight
field-address = IP address
field-at = Time
try-rules = Try it: where would a visitor land?
try = Try
lands-by-rule = Rule { $value } matches. The visitor goes to:
lands-by-split = No rule matches. The visitor goes to one of:
lands-by-target = No rule matches. The visitor goes to:
owner-only = Only the link’s owner or an administrator can delete it, erase its clicks, or change its owner or sharing.
owner-disabled = This user is disabled, and cannot be given links.
owner-same = The links are this user’s already. Choose somebody else.
