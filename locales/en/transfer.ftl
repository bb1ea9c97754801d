## The page

import = Import
import-text = Bring links from Shlink, YOURLS, Bitly, Dub, Kutt, Chhoto, Polr or Snowlink, from any spreadsheet with a column of URLs, or from a list of URLs. Codes are kept, and no existing link is overwritten.
import-file = File
import-file-hint = CSV, Excel, OpenDocument, JSON or a YOURLS database dump, up to 256 MiB. Nothing is imported until you have seen how it is read.
import-date-order = Date order
import-order-none = As the file shows
import-order-dmy = Day first (dmy)
import-order-mdy = Month first (mdy)
import-order-ymd = Year first (ymd)
import-zone = Time zone
import-zone-hint = For times without an offset, such as Europe/Berlin.
import-encoding = Encoding
import-encoding-hint = For a file that is not Unicode, such as windows-1252.
export = Export
export-text = Download every link that you can see.
export-csv = Download CSV
export-jsonl = Download JSON Lines
import-check = Check the file
import-live-hint = A running Shlink or Kutt can be read directly, Shlink with its rules and every visit. On this server, run:
import-check-of = Check of { $value }
import-check-again = Check again
import-other-file = Choose another file
import-first-rows = The first rows, as they will be read
import-details = Details
import-new-code = gets a new code
import-columns = What each column holds
import-answer = Confirm or correct below what each column holds, and check again.
import-sheet = Sheet
import-sheet-hint = The name of the sheet to read.
import-register = Register the file’s domains
import-register-hint = Their links then keep their own domains. Leave it off for a domain that is to become this server’s own address.
import-running = Importing { $value }
import-at-start = Reading the file.
import-at-rows = Rows:
import-at-clicks = Clicks:
import-goes-on = The import goes on if you leave this page. Come back to it within an hour for the report.
import-failed = The import stopped: { $value } Importing again adds nothing twice.
import-interrupted = The server stopped during this import. Import again to finish it; nothing is added twice.
import-upload-gone = This file is no longer kept. Please upload it again.
export-text-own = Download your links.
export-passwords = Passwords are left out, so a link that has one comes back disabled if you import the file.
export-filtered = Only those that fit the list’s filters:
export-unfiltered = Remove the filters
export-team = Also the links that teammates have shared

## What a column holds

import-role-ignore = Not read
import-role-url = Target
import-role-code = Code
import-role-short-url = Short link
import-role-domain = Domain
import-role-title = Title
import-role-tags = Tags
import-role-created-at = Created
import-role-starts-at = Starts
import-role-expires-at = Expires
import-role-clicks = Clicks
import-role-max-clicks = Click limit
import-role-password = Has a password
import-role-disabled = Disabled
import-role-enabled = Enabled
import-role-status = Status
import-role-aliases = Other codes
import-role-click-time = Time of the click
import-role-referrer = Referrer
import-role-user-agent = User agent
import-role-ip-address = IP address (not stored)
import-role-country = Country
import-role-region = Region
import-role-city = City
import-role-unknown = “{ $value }” is not of the form ROLE=NAME, where the role is one of: { $roles }.
import-role-twice = Two columns are to be read as “{ $role }”. Choose one.
import-column-unknown = The file has no column “{ $column }”. It has: { $names }.
import-ask-no-target = No column is known to hold the targets. Which one does?
import-ask-target = Both “{ $target }” and “{ $other }” hold URLs. Which is the target, and is the other the short link?
import-ask-code = “{ $column }” looks like a column of codes, but is not read as one, so its links would get new ones. Does it hold their codes?
import-say-target = { $question } Say url=NAME, with one of: { $names }.
import-say-which = { $question } Nothing was stored. Say “url={ $other }” and “short_url={ $target }”, or the other way round.
import-say-code = { $question } Nothing was stored. Say “code={ $column }” if it does, or “code=” if no column does.

## The report

import-report = Report on { $value }
import-summary = { $added } added, { $existing } already here, { $refused } not taken.
import-summary-dry = Nothing is stored yet: { $added } to add, { $existing } already here, { $refused } not taken.
import-source-snowlink = Read as a Snowlink export.
import-source-shlink = Read as a Shlink export.
import-source-yourls = Read as a YOURLS export.
import-source-bitly = Read as a Bitly export.
import-source-dub = Read as a Dub export.
import-source-kutt = Read as a Kutt export.
import-source-chhoto = Read as a Chhoto export.
import-source-table = Read as a table of links.
import-source-list = Read as a list of URLs.
import-unregistered-domains = These domains are not registered here, so their codes go to the default domain: { $names }.
import-moved-since = Some of the links have been moved to another domain, and stay there: { $names }.
import-ignored-columns = Columns not read: { $names }.
import-refusals = Not taken
import-changes = Taken with a change
import-line = Line
import-value = Value
import-reason = Reason
import-more = These are the first of { $value }.
import-see-links = See the links
import-summary-verify = Short links that lead to their targets: { $existing }. Those that do not: { $refused }.
import-clicks = Single clicks: { $added } added, { $existing } already here.
import-clicks-dry = Single clicks: { $added } to add, { $existing } already here.
import-clicks-without-link = Clicks left out, because their links were deleted at the source or are not here: { $count }.
import-source-polr = Read as a Polr export.
import-read-as-log = Read as a log of clicks.
import-register-flag = To give them domains of their own, import with --register-domains.
import-register-parameter = To give them domains of their own, import with register_domains=true.
import-register-ask = To give them domains of their own, ask an administrator to register them first.
import-registered = Domains registered: { $names }.
import-would-register = Domains to register: { $names }.
import-pages-missing = The file is only part of an API’s answer, and lacks { $count } of its links. Append the other pages to it.
import-pages-follow = The file is only part of an API’s answer: more pages follow. Append them to it.
import-other-sheets = Only the sheet “{ $sheet }” was read. These have URLs too: { $names }.
import-no-options = The dump has no table of options, so it does not show whether a plugin put passwords on links. If one did, dump the whole database.
import-plugins = These plugins were active. Whatever they did to visitors does not come along: { $names }.
import-live-missing = The server did not give { $count } of its links. Run the import again.
import-departed = The server no longer lists { $count } of the links that came from it. They stay open here, so delete them if they are to end. The first are: { $names }.
import-live-stopped = The import stopped early ({ $cause }). What it took is kept; run it again for the rest.
import-kutt-own-links = The key is not an administrator’s, so only its own user’s links were read.
import-kutt-utc = Kutt gives its times in UTC, so the time zone was not used.
import-shlink-settings = Shlink’s orphan visits and server settings do not come along. If it answered with 301 or appended extra paths, set redirect_status or forward_path on the links.
import-no-passwords = The file does not show which links had a password, so they are open here. Set the passwords again before you switch.
import-no-limits = The file does not show rules, validity dates or visit limits, so its links have none here. “snowlink import --from shlink” brings them.
import-domains-apart = On { $domain }, Shlink also answered to each code of its default domain that { $domain } lacks. Here those addresses are unknown, { $count } in all, beginning with: { $names }.
import-one-not-found = { $domain } had one redirect for unknown codes and another for other paths. Here the first serves both.
import-redirect-differs = { $domain } redirected its bare address or unknown codes to { $url }, and does not here.
import-redirects-refused = This domain’s redirects were not taken: { $cause }
import-skipped = Left out as not needed
import-more-command = The command “snowlink import” lists them all.

## A whole file

import-too-large = An upload may be up to { $max } MiB. For a larger file, run “snowlink import FILE” on the server.
import-not-a-form = Send the file itself as the body, not as a form: curl --data-binary @FILE.
import-empty = The file is empty.
import-not-text = This is neither text nor an .xlsx or .ods workbook. For UTF-16 without a byte-order mark, set the encoding to utf-16le.
import-not-unicode = Line { $line } is not UTF-8. Set the file’s encoding, such as windows-1252 or gbk, or save it as UTF-8.
import-encoding-unknown = This is not a known encoding. Use a name like windows-1252, gbk or shift_jis.
import-no-url-column = No column of targets was found. Add a header line that calls it “url”; others may be “code”, “title” and “tags”.
import-header-needed = Every line has “{ $delimiter }”, so this may be a table. Add a header line that names each column, such as “url,code”, or only “url” if each line is one URL.
import-domains-share = “{ $link }” in line { $line } has the same code as another domain’s link in line { $first }, and both would go to the default domain. Nothing was stored. Register the file’s domains, or remove one of the rows, and import again.
import-open-quote = A quotation mark in the row at line { $line } is never closed.
import-row-too-long = The row at line { $line } is longer than { $max } MiB. Is a quotation mark not closed?
import-not-json = The file is not valid JSON: { $cause }.
import-date-order-needed = “{ $value }” in line { $line } can be read in more than one order. Set the date order to dmy, mdy or ymd.
import-json-behind-text = JSON starts in line { $line }, behind a comment or other text. Remove what stands before it.
import-phpmyadmin-json = This is phpMyAdmin’s JSON. Export the database as SQL instead.
import-several-tables = Line { $line } belongs to another table of a YOURLS database, as in phpMyAdmin’s CSV of all tables. Export the database as SQL instead.
import-gzip-damaged = The gzip file is damaged or cut off: { $cause }.
import-unpacks-too-large = An upload may unpack to { $max } MiB. For a larger file, run “snowlink import FILE” on the server.
import-workbook-too-large = Unpacked, this workbook takes more than { $max } MiB. Save its sheet of links as CSV.
import-workbook-damaged = The workbook is damaged or cut off: { $cause }.
import-old-workbook = This workbook is in the old .xls format, or has a password. Save it as .xlsx without one, or as CSV.
import-zip-no-workbook = This ZIP archive is no .xlsx or .ods workbook. Unpack it, and import the file in it.
import-sheet-unknown = The workbook has no such sheet. It has: { $names }.
import-dump-cut-off = The SQL that starts in line { $line } never ends. Is the dump cut off?
import-dump-no-links = This dump has no rows of a YOURLS or Polr table.
import-dump-two-tables = Both “{ $first }” and “{ $second }” hold links. Dump the tables of one installation at a time.
import-many-domains = The file has more than { $max } new domains. Import it without registering them.

## One row

import-extra-cells = The row has more cells than the header. Put quotation marks around a cell that holds the delimiter.
import-above-header = The row stands above the header. If it is a link, move it below; if not, remove it.
import-stray-quote = A quotation mark in this row runs on into the next lines, which look like rows and were not taken either. Close or remove it.
import-cut-off = The file ends in the middle of this row. If the row is whole, add a line break after it.
import-not-one-url = The line is not one URL. A file with several columns needs a header line.
import-line-not-json = The line is not a JSON object.
import-bad-date = “{ $column }” is not a date. Write it like 2027-03-01 09:00.
import-bad-count = “{ $column }” is not a count.
import-bad-value = “{ $column }” is not valid: { $cause }.
import-bare-domain = This short link is a bare domain. An administrator sets where a domain itself leads.
import-code-taken = Another link has this code.
import-code-deleted = This code belonged to a link that was deleted here.
import-open-here = It was protected or disabled at its source, but an open link here has the same code and target. Protect or disable that link.
import-domain-clash = Another link has this code in the default domain, where codes of { $domain } go while it is not registered.
import-was-protected = It was protected at its source, so it is disabled. Set its password, then enable it.
import-was-banned = It was banned at its source, so it is disabled. Only an administrator can enable it.
import-was-deleted = It was deleted at its source, so it is disabled.
import-had-status = Its status was “{ $status }”, so it is disabled.
import-owner-unknown = There is no such user here, so the link has no owner.
import-title-changed = The title was cut to { $max } characters, or lost a control character.
import-tags-changed = The tags were cut to { $count } of { $max } characters each, or lost a comma or a control character.
import-cannot-spool = The server cannot keep the upload in its temporary folder.
import-totals-row = This is a row of totals, not a link.
import-dump-row = The row does not have one plain value for each column of its table.
import-code-diverts = Visitors to this address reach another link now: in other letters, by its path, or as its counting pixel.
import-stray = An earlier import put this link in the default domain. Move it to { $domain } instead, under Tools or with “snowlink move”.
import-moved = An earlier import had put it in the default domain, and it moves to { $domain }.
import-base-path = An earlier import, under another base URL, gave it the code “{ $code }”. It gets this code too.
import-here = It is here already.
import-here-differs = It is here already and stays as it is, but differs in: { $fields }.
import-adds-nothing = An earlier import made it, or another link has all that it says.
import-updated = It follows its source, where these changed: { $fields }.
import-had-rules = It had rules that the file does not hold, so all its visitors go to the one target.
import-had-shlink-rules = It had rules that the file does not hold. “snowlink import --from shlink” brings them.
import-rules-lost = Some of its rules are left out. { $causes }
import-rule-lost = Rule { $number }: { $cause }
import-not-started = Until it starts, it answers 404 here. Shlink sent its visitors to { $url }.
import-second-language = Its rules for { $names } test only a visitor’s most preferred language here. Shlink also took a close second choice.
import-visits-lost = Its visits could not be read, so it has only their total ({ $cause }).
import-owner-unknown-yours = There is no such user here, so the link is yours.
import-owner-changed = It was this user’s, and is yours now. Only an administrator’s import keeps owners.
import-click-no-code = The row does not say which link was clicked.
import-click-no-link = You have no link with this code, so none of its clicks are taken. Import the links first.
import-click-in-future = The click lies in the future.

## Verifying

import-verify-log = A log of clicks has no targets to verify. A dry run shows which of its clicks have no link.
import-verify-unknown = No link has this code.
import-verify-below = No link has this code, so its visitors reach one that takes it as a path.
import-verify-elsewhere = It leads to { $url } instead.
import-verify-disabled = Its link is disabled.
import-verify-ended = Its link has expired or is used up.
import-verify-scheduled = Its link has not started yet.
import-verify-blocked = Its target is on the blocklist.
import-verify-password = Its link asks for a password, which it did not before.
import-verify-differs = Its link differs in: { $fields }.

## Moving links to another domain

move = Move links to another domain
move-text = Links keep their codes, clicks and history. Their old addresses stop working.
move-choose = Choose links to move
move-here = Move links here
move-one-domain = This server has only one domain. An administrator can add more.
move-from = From
move-to = To
move-search = Only links found by
move-tag = Only links with the tag
move-imported = Only links that were imported from the new domain
move-imported-hint = An import puts them in the default domain while theirs is not registered.
move-review = Review the move
move-nothing = None of your links fits this choice.
move-same-domain = Choose another domain than the one that the links are in.
move-code-taken = In the new domain, “{ $code }” belongs to another link, or to one that was deleted.
move-summary = { $moved } moved, { $left } not moved.
move-summary-dry = Nothing has moved yet: { $moved } to move, { $left } to stay.
confirm-move = Move these links?
confirm-move-text = Their old addresses stop working, also where they are printed or have been sent, and become free for other links.
confirm-move-button = Move the links
