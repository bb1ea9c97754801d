## Errors

webhook-unknown = There is no such webhook.
webhook-delivery-unknown = There is no such delivery. Only the latest are kept.
webhook-limit = There may be at most { $max } webhooks.
webhook-url-invalid = This is not an address that starts with https:// or http://.
webhook-private = { $address } is not a public address. An operator can allow it with SNOWLINK_WEBHOOK_ALLOW_PRIVATE=true.
webhook-events-empty = Choose at least one event.

## Endpoints

webhook-none = No webhooks yet
webhook-none-text = Add one below to tell another service when links change or are clicked.
webhook-add = Add a webhook
webhook-change = Change or remove
webhook-remove = Remove this webhook
confirm-remove-webhook = Remove this webhook?
confirm-remove-webhook-text = Its signing secret, its past deliveries and all events that are waiting for it are lost.
confirm-remove-webhook-button = Remove webhook
webhook-secret = The webhook was added. Copy its signing secret now: it is not shown again.
webhook-url = Address
webhook-url-hint = Each event is posted here as signed JSON.
webhook-events = Events
webhook-link-created = A link is created
webhook-link-changed = A link is changed
webhook-link-deleted = A link is deleted
webhook-link-broken = A link’s destination stops working
webhook-clicks-recorded = Clicks, in batches
webhook-conversion-recorded = A conversion is reported
webhook-state = State
webhook-active = Active
webhook-failing = Failing since { $value }
webhook-waiting = Waiting
webhook-dropped = Dropped
webhook-dropped-text = Some events were dropped, because they waited more than three days or too many were waiting. Those listed as failed can be resent.

## Deliveries

webhook-deliveries = Deliveries
webhook-no-deliveries = No deliveries here
webhook-no-deliveries-text = Create, change or open a link, then reload this page.
webhook-all = All
webhook-pending = Pending
webhook-delivered = Delivered
webhook-failed = Failed
webhook-retrying = Failed, will retry
webhook-event = Event
webhook-time = Time
webhook-attempts = Attempts
webhook-attempted = Last attempt
webhook-answer = Answer
webhook-resend = Resend
webhook-older = Older
done-webhook-resent = The delivery will be sent again in a moment.
