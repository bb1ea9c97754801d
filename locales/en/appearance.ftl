## Admin → Appearance

nav-appearance = Appearance
nav-server = Server
appearance-text = Visitors see this when a link has ended, asks for a password or does not exist, and on shared reports.
appearance-see = See one of their pages
appearance-basics = Name, colour and links
hint-appearance-name = Your organisation, as visitors know it.
field-accent = Accent colour
hint-accent = For buttons and links. Leave it empty for blue.
footer-links = Footer links
field-footer-label = Link text
field-footer-url = Address
hint-footer-links = Such as your privacy notice or imprint. Empty a row to remove it; saving adds more rows, up to eight.
logo = Logo
field-logo = PNG file
hint-logo = Up to 1 MiB, and 2,048 pixels a side. QR codes can carry it too.
logo-upload = Upload logo
logo-none = No logo is set. An administrator adds one under Admin → Appearance.
logo-too-large = The file is larger than 1 MiB.
png-invalid = This is not a PNG picture, or it is damaged.
png-too-wide = The picture is wider or taller than { $max } pixels.
colour-invalid = This is not a colour. Write it like #1a56d6.
try-in-a-moment = Too many attempts. Try again in a few seconds.
try-in-a-minute = Too many attempts. Try again in a minute.
try-in-minutes = Too many attempts. Try again in { $minutes } minutes.
host-named-invalid = “{ $line }” is not a host name, such as example.com.
