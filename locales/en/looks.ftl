## Cards

card-preview = How the card looks in a chat
card-show-image = Show the picture
card-image-failed = No picture could be loaded from this address.
card-image-invalid = Give the picture’s web address, such as https://example.com/sale.png.
card-untitled = No title yet

## QR codes

qr-design = Design the QR code
qr-result = The result
qr-of = QR code of { $value }
qr-try-it = Scan it with a phone before you print many.
qr-none = This would not make a good code
qr-none-text = The note in the form says why.
qr-foreground = Colour
qr-background = Background
qr-margin = Margin
qr-margin-hint = In the code’s small squares. With fewer than 4, leave blank room around it.
qr-size = Size in pixels
qr-size-hint = An SVG stays sharp at any size.
qr-logo = Put the logo in the middle
qr-add-logo = Add a logo to put in the middle
qr-show = Show
qr-faint = These two colours are too alike to scan. Make the code darker, or the background lighter.
qr-inverted = Many scanners cannot read a light code on a dark background. Swap the two colours.
qr-no-room = This short link is too long to leave room for a logo.
qr-sheet-title = QR codes to print
qr-sheet-missing = Links that are left out, because they are deleted or you cannot see them: { $value }.
qr-sheet-too-long = A sheet holds up to { $max } links. Choose fewer.
qr-sheet-empty = No links are chosen
qr-sheet-empty-text = Tick some in the list of links first.
qr-columns = Codes in a row
qr-untitled = Leave out the titles
qr-print = Print
qr-print-hint = Print from your browser’s menu. Only the codes are printed.

## Broken targets
