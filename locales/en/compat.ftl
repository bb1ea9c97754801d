## Tags across links

compat-tag-unknown = No link has this tag.
compat-tag-taken = A tag with the new name exists already.
compat-tag-not-yours = This tag is only on links that you may not change.

## Shlink’s API

compat-key-missing = Send an API key in the X-Api-Key header. An operator makes one with `snowlink key create`.
compat-call-unknown = Shlink’s API has no such call.
compat-no-mercure = This server sends no live updates through Mercure.
compat-prefix-alone = A path prefix works only together with a custom slug.
compat-key-filter = Links do not record which key made them, so they cannot be filtered by it.
compat-one-not-found = A domain has one redirect for all unknown paths. Set it as the redirect for invalid short URLs, and leave this one empty.
compat-condition-unknown = Rules on this server cannot test “{ $condition }”.
compat-condition-twice = A rule can hold only one condition of this kind.
compat-parameter-name = The name of a query parameter must not be empty or hold “=”.

## YOURLS’s API

compat-credentials-missing = Send an API key as “signature”, or “username” and “password”. An operator makes a key with `snowlink key create`.
compat-timed-signature = Timed signatures do not work here, because keys are stored only as hashes. Send the API key itself as “signature”, with no “timestamp”.
compat-callback-invalid = A callback is a JavaScript name of up to { $max } letters, digits, “_”, “$” and dots.
compat-link-added = The link was created.
compat-link-exists = A link to this address exists already.
compat-not-simple = Ask for statistics as XML or JSON.
