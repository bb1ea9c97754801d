## Any field

verbatim = { $text }
required = This must not be empty.
too-long = This is longer than { $max } characters.
too-short = Use { $min } or more characters.
at-least = This must be { $min } or more.
between = This must be from { $min } to { $max }.
not-one-of = This must be one of: { $choices }.
control-character = This holds a line break or another control character.
number-invalid = This is not a whole number in the allowed range.
time-invalid = This is not a time. Write it like 2027-03-01T09:00:00Z.
time-past = This time has already passed.
ends-before-start = The end must be later than the start.
zone-unknown = This is not a known time zone. Use a name like Europe/Berlin.
host-invalid = This is not a host name, such as example.com.
country-invalid = This is not a two-letter country code, such as DE.
language-invalid = This is not a language tag, such as es or pt-BR.
network-invalid = This is not an IP address or a range like 192.0.2.0/24.
cursor-invalid = This is not a cursor from an earlier page.
too-many-arms = A split may have at most { $max } targets.
too-many-fields = A request may have at most { $max } fields.
too-many-footer-links = The footer may have at most { $max } links.
too-many-items = A list in a row may have at most { $max } items.
too-many-links = At most { $max } links can be handled at a time.
too-many-rules = A link may have at most { $max } rules.
too-many-tags = A link may have at most { $max } tags.
too-many-words = A search may have at most { $max } words.
too-many-points = This would give more than { $max } points. Use a wider interval or a shorter range.

## Links

url-empty = Enter the address to shorten.
url-too-long = The address is longer than { $max } bytes.
url-not-a-url = This is not an address. It should look like https://example.com/page.
url-scheme-dangerous = This kind of address is not allowed, since it would run or read something on the visitor’s device.
url-scheme = This kind of address is not allowed. It must start with one of: { $allowed }. The server’s operator can add to these in SNOWLINK_ALLOWED_SCHEMES.
url-no-host = The address has no host name.
url-no-slashes = The address must start with { $scheme }://
url-backslash = The host part holds a backslash, which browsers and other programs read differently.
url-invalid = The address is not valid: { $cause }.
url-own-link = This leads to a short link on this server. Use that link’s destination instead.
url-own-link-www = This leads to a short link on this server, which also answers for a domain’s www. name. If that name is another website, an administrator can say so by adding it as a domain of its own.
redirect-loop = This would send visitors round in a circle on this server.
url-blocked = Links to this host are blocked on this server.
slug-character = “{ $character }” is not allowed. Use letters, digits, emoji, hyphens, underscores, dots and slashes.
slug-dot = A slug, and each part of it between slashes, must not start or end with a dot or a joiner.
slug-reserved = The server uses this path itself. Choose another.
slug-taken = This slug is taken. Choose another.
codes-used-up = Too many codes of this length are taken. Use a longer one.
tag-comma = A tag must not hold a comma.
rule-empty = A rule needs at least one condition.
rule-query = Write this as name or name=value.
split-alone = A split needs two or more targets.
only-when-creating = This can only be given when a link is created.
link-unknown = There is no such link.
link-deleted = This link was deleted.
link-too-large = With its rules and earlier slugs, this link would hold more than { $max } MiB.
links-too-large = These links hold more than { $max } MiB of text. Ask for fewer at a time.
not-your-link = Only the link’s owner or an administrator can change it.
domain-unknown = This domain is not registered here. An administrator can add it.
domain-in-use = The default domain, and any that still has links, cannot be removed.
host-not-blocked = This host is not on the blocklist.
inspect-unknown = This is neither a stored code, an ID, nor a code made from one.

## Access

login-needed = This needs a login or an API key. An operator makes a key with `snowlink key create`.
login-wrong = The name or password is wrong.
password-wrong = The password is wrong.
password-login-off = Logging in with a password is turned off on this server.
scope-needed = This needs the “{ $scope }” permission.
scope-beyond-role = The key’s user does not have the “{ $scope }” permission.
key-invalid = This API key is unknown or was revoked.
key-expired = This API key has expired.
key-not-bearer = Send the key as “Authorization: Bearer KEY”.
key-unknown = There is no such key.
user-unknown = There is no such user.
name-taken = This name is taken.
last-admin = This would leave the server without an administrator.
invitation-spent = This one-time link was used already, or has expired.
cross-site = This form was sent from another site, and was refused.
too-much-at-once = You have too many requests under way, or too large ones. Try again when they have been answered.

## Requests and the server

page-unknown = There is no such page.
call-unknown = There is no such call. See /api/docs.
method-not-allowed = This address does not take this method.
body-too-large = The request body is too large. The limit is 64 KiB, 256 KiB for a form, and 8 MiB for a batch.
body-unreadable = The request body did not arrive whole.
json-invalid = The body is not valid JSON: { $cause }.
internal-error = Something went wrong on the server. Its log has the cause.
io-error = A file or stream could not be read or written.
database-unavailable = The database cannot be used right now. Try again in a moment.
server-busy = The server is too busy for this right now. Try again in a moment.
no-worker-id = Links cannot be created here right now: every worker id is taken by another node, or the database cannot be written to.
clock-behind = Links cannot be created right now: this server’s clock is behind the IDs already issued.

## Edits

link-banned = An administrator disabled this link, and only an administrator can enable or delete it.
bulk-refused = Nothing was changed, because of { $code }: { $cause }
edited-meanwhile = This was edited after you opened the form: { $fields }. The link’s history says how. Saving again replaces it with what stands here.
