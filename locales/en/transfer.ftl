## The page

import = Import
import-text = Bring links from Shlink, YOURLS, Bitly, Dub, Kutt, Chhoto or Snowlink, from any CSV file with a URL column, or from a list of URLs. Codes are kept, and no existing link is changed.
import-file = File
import-file-hint = Up to 256 MiB. Sending the same file again adds nothing twice.
import-options = Dates and encoding
import-date-order = Date order
import-order-none = As the file shows
import-order-dmy = Day first (dmy)
import-order-mdy = Month first (mdy)
import-order-ymd = Year first (ymd)
import-zone = Time zone
import-zone-hint = For times without an offset, such as Europe/Berlin.
import-encoding = Encoding
import-encoding-hint = For a file that is not Unicode, such as windows-1252.
import-dry-run = Check without importing
export = Export
export-text = Download every link that you can see. Passwords are left out, so a link with a password or a click limit comes back disabled if you import the file.
export-csv = Download CSV
export-jsonl = Download JSON Lines

## The report

import-report = Report
import-summary = { $added } added, { $existing } already here, { $refused } not taken.
import-summary-dry = Dry run, so nothing was stored: { $added } to add, { $existing } already here, { $refused } not taken.
import-source-snowlink = Read as a Snowlink export.
import-source-shlink = Read as a Shlink export.
import-source-yourls = Read as a YOURLS export.
import-source-bitly = Read as a Bitly export.
import-source-dub = Read as a Dub export.
import-source-kutt = Read as a Kutt export.
import-source-chhoto = Read as a Chhoto export.
import-source-table = Read as a table of links.
import-source-list = Read as a list of URLs.
import-unregistered-domains = Codes of domains that are not registered here go to the default domain: { $names }. To keep a domain apart, register it before you import: its links do not move later, and a second import would add them again.
import-ignored-columns = Columns not read: { $names }.
import-refusals = Not taken
import-changes = Taken with a change
import-line = Line
import-value = Value
import-reason = Reason
import-more = These are the first of { $value }. The command “snowlink import” lists them all.
import-see-links = See the links

## A whole file

import-too-large = An upload may be up to { $max } MiB. For a larger file, run “snowlink import FILE” on the server.
import-not-a-form = Send the file itself as the body, not as a form: curl --data-binary @FILE.
import-empty = The file is empty.
import-not-text = This is not a text file. Save a workbook as CSV, and unpack an archive. For UTF-16 without a byte-order mark, set the encoding to utf-16le.
import-not-unicode = Line { $line } is not UTF-8. Set the file’s encoding, such as windows-1252 or gbk, or save it as UTF-8.
import-encoding-unknown = This is not a known encoding. Use a name like windows-1252, gbk or shift_jis.
import-no-url-column = No column of targets was found. Add a header line that calls it “url”; others may be “code”, “title” and “tags”.
import-header-needed = Every line has “{ $delimiter }”, so this may be a table. Add a header line that names each column, such as “url,code”, or only “url” if each line is one URL.
import-domains-share = “{ $link }” in line { $line } has the same code as another domain’s link in line { $first }, and both would go to the default domain. Nothing was stored. Register the file’s domains, or remove one of the rows, and import again.
import-open-quote = A quotation mark in the row at line { $line } is never closed.
import-row-too-long = The row at line { $line } is longer than { $max } MiB. Is a quotation mark not closed?
import-not-json = The file is not valid JSON: { $cause }.
import-date-order-needed = “{ $value }” in line { $line } can be read in more than one order. Set the date order to dmy, mdy or ymd.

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
import-domain-clash = Another link has this code in the default domain, where codes of { $domain } go. Give the row another code or, if no link of { $domain } is imported yet, register that domain first.
import-was-protected = It was protected at its source, so it is disabled. Set its password or limit, then enable it.
import-was-banned = It was banned at its source, so it is disabled. Only an administrator can enable it.
import-was-deleted = It was deleted at its source, so it is disabled.
import-had-status = Its status was “{ $status }”, so it is disabled.
import-owner-unknown = There is no such user here, so the link has no owner.
import-title-changed = The title was cut to { $max } characters, or lost a control character.
import-tags-changed = The tags were cut to { $count } of { $max } characters each, or lost a comma or a control character.
import-cannot-spool = The server cannot keep the upload in its temporary folder.
