## The editor

duplicate = Duplicate
duplicate-link = Duplicate { $value }
duplicate-text = This makes a new link, which starts with this one’s settings and no clicks.
duplicate-no-password = The password is not copied: set one under “Times and limits”.
section-campaign = Campaign (UTM)
section-campaign-empty = No UTM parameters
section-limits = Times and limits
section-limits-empty = Open to everybody, at any time
section-rules = Rules
section-rules-empty = No rules by device, language, country or time
section-redirect = Redirect
section-redirect-empty = Temporary, with nothing forwarded
section-card = Preview card
section-card-empty = Chats show the destination’s own preview
section-sharing = Sharing
section-sharing-empty = Only its owner and administrators
section-programs = For programs
section-programs-empty = No external ID or metadata
section-try = Try it
section-try-empty = See where a visitor would land, before you save

## UTM parameters

field-utm_preset = Preset
field-utm_source = Source
field-utm_medium = Medium
field-utm_campaign = Campaign
field-utm_content = Content
field-utm_term = Term
field-track_conversions = Track conversions
hint-track_conversions = Adds snl_click=… to the destination, so that your site can report sign-ups and sales.
no-preset = None
campaign-text = These are written into the destination’s query.
manage-presets = Manage presets
utm-presets = UTM presets
utm-presets-text = A preset fills a link’s campaign fields in one step, so that the whole team spells them alike.
utm-preset-add = Add a preset
utm-preset-empty = Give the preset at least one UTM value.
utm-preset-unknown = There is no UTM preset with this name.
utm-preset-exists = A preset has this name already. To change it, choose Edit beside it.
utm-preset-limit = There may be at most { $max } presets.
confirm-remove-preset = Remove this preset?
confirm-remove-preset-text = It is lost for the whole team. Links that were made with it stay as they are.
confirm-remove-preset-button = Remove preset

## History

history-set = Set “{ $field }” to { $to }
history-changed = Changed “{ $field }” from { $from } to { $to }
history-cleared = Cleared “{ $field }”, which was { $from }
history-on = Turned on “{ $field }”
history-off = Turned off “{ $field }”
history-handed-over = Handed the link over from { $from } to { $to }
history-password-on = Set a password
history-password-off = Removed the password
history-password-changed = Changed the password
history-disabled-on = Disabled the link
history-disabled-off = Enabled the link
history-banned-on = Kept the owner from enabling it
history-banned-off = Lifted the ban
history-shared-on = Shared it with the team
history-shared-off = Stopped sharing it
history-team_edit-on = Let the team edit it
history-team_edit-off = Stopped letting the team edit it
history-tags-added = Added the tag { $value }
history-tags-removed = Removed the tag { $value }
history-rules-added = Added the rule { $value }
history-rules-removed = Removed the rule { $value }
history-splits-added = Added to the split: { $value }
history-splits-removed = Removed from the split: { $value }
history-reordered = Changed the order of “{ $field }”

## The card

field-card = Preview card
field-card-title = Card title
field-card-description = Description
field-card-image = Picture
hint-card-image = The address of a picture on the web.
card-text = Chat and social apps show this. People who open the link are redirected as usual.
