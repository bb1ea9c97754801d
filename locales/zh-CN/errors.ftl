### Model-translated from the English.

## Any field

verbatim = { $text }
required = 此项不能为空。
too-long = 长度超过了 { $max } 个字符。
too-short = 请至少使用 { $min } 个字符。
at-least = 此项不能小于 { $min }。
between = 此项必须在 { $min } 到 { $max } 之间。
not-one-of = 此项必须是以下之一：{ $choices }。
control-character = 其中含有换行符或其他控制字符。
number-invalid = 这不是允许范围内的整数。
time-invalid = 这不是有效的时间。请写成 2027-03-01T09:00:00Z 的形式。
time-past = 这个时间已经过去。
ends-before-start = 结束时间必须晚于开始时间。
zone-unknown = 未知的时区。请使用 Asia/Shanghai 这样的名称。
host-invalid = 这不是有效的主机名，例如 example.com。
country-invalid = 这不是两个字母的国家代码，例如 CN。
language-invalid = 这不是语言标签，例如 zh 或 pt-BR。
network-invalid = 这不是 IP 地址或 192.0.2.0/24 这样的网段。
cursor-invalid = 这不是上一页给出的游标。
too-many-arms = 分流最多只能有 { $max } 个目标。
too-many-fields = 一个请求最多只能有 { $max } 个字段。
too-many-footer-links = 页脚最多只能有 { $max } 条链接。
too-many-items = 一行中的列表最多只能有 { $max } 项。
too-many-links = 一次最多只能处理 { $max } 条链接。
too-many-rules = 一条链接最多只能有 { $max } 条规则。
too-many-tags = 一条链接最多只能有 { $max } 个标签。
too-many-words = 一次搜索最多只能有 { $max } 个词。
too-many-points = 数据点将超过 { $max } 个。请使用更大的间隔或更短的范围。

## Links

url-empty = 请输入要缩短的网址。
url-too-long = 网址长度超过了 { $max } 字节。
url-not-a-url = 这不是网址。网址应当形如 https://example.com/page。
url-scheme-dangerous = 不允许这类网址，因为它会在访客的设备上运行或读取内容。
url-scheme = 不允许这类网址。它必须以下列之一开头：{ $allowed }。服务器的运维人员可在 SNOWLINK_ALLOWED_SCHEMES 中添加其他类型。
url-no-host = 网址缺少主机名。
url-no-slashes = 网址必须以 { $scheme }:// 开头
url-backslash = 主机部分含有反斜杠，浏览器与其他程序对它的理解不同。
url-invalid = 网址无效：{ $cause }。
url-own-link = 此地址指向本服务器上的短链接。请改用该链接的目标地址。
url-own-link-www = 此地址指向本服务器上的短链接，因为本服务器也响应域名的 www. 形式。如果该名称是另一个网站，管理员可以把它添加为单独的域名来说明这一点。
redirect-loop = 这会让访客在本服务器上循环跳转。
url-blocked = 本服务器禁止指向该主机的链接。
slug-character = 不能使用“{ $character }”。请使用文字、数字、表情符号、连字符、下划线、点和斜杠。
slug-dot = 短码及其斜杠之间的每一段都不能以点或连接符开头或结尾。
slug-reserved = 该路径由服务器自身使用，请换一个。
slug-taken = 该短码已被占用，请换一个。
codes-used-up = 该长度的短码已大多被占用，请使用更长的短码。
tag-comma = 标签不能含有逗号。
rule-empty = 规则至少需要一个条件。
rule-query = 请写成 name 或 name=value。
split-alone = 分流至少需要两个目标。
only-when-creating = 此项只能在创建链接时指定。
link-unknown = 没有这个链接。
link-deleted = 该链接已被删除。
link-too-large = 连同规则和以前的短码，此链接将超过 { $max } MiB。
links-too-large = 这些链接包含的文本超过 { $max } MiB。请减少每次请求的数量。
not-your-link = 只有链接的所有者或管理员才能修改它。
domain-unknown = 该域名尚未在此登记，管理员可以添加。
domain-in-use = 默认域名以及仍有链接的域名不能移除。
host-not-blocked = 该主机不在屏蔽列表中。
inspect-unknown = 这既不是已保存的短码，也不是 ID 或由 ID 生成的短码。

## Access

login-needed = 此操作需要登录或 API 密钥。运维人员可用 `snowlink key create` 创建密钥。
login-wrong = 用户名或密码不正确。
password-wrong = 密码不正确。
password-login-off = 本服务器已关闭密码登录。
scope-needed = 此操作需要“{ $scope }”权限。
scope-beyond-role = 该密钥的用户没有“{ $scope }”权限。
key-invalid = 该 API 密钥不存在或已被撤销。
key-expired = 该 API 密钥已过期。
key-not-bearer = 请以“Authorization: Bearer KEY”的形式发送密钥。
key-unknown = 没有这个密钥。
user-unknown = 没有这个用户。
name-taken = 该名称已被占用。
last-admin = 这样服务器将没有管理员。
invitation-spent = 这个一次性链接已被使用或已过期。
cross-site = 该表单来自其他网站，已被拒绝。
too-much-at-once = 你正在进行的请求太多或太大。请等它们得到回应后再试。

## Requests and the server

page-unknown = 没有这个页面。
call-unknown = 没有这个接口，请参阅 /api/docs。
method-not-allowed = 该地址不接受这种请求方法。
body-too-large = 请求体过大。上限为 64 KiB，表单为 256 KiB，批量请求为 8 MiB。
body-unreadable = 请求体没有完整送达。
json-invalid = 请求体不是有效的 JSON：{ $cause }。
internal-error = 服务器出错了，原因记录在日志中。
io-error = 无法读写文件或数据流。
database-unavailable = 数据库暂时不可用，请稍后重试。
server-busy = 服务器目前太忙，无法处理此请求。请稍后再试。
no-worker-id = 目前无法在此创建链接：所有工作节点编号都已被其他节点占用，或者数据库无法写入。
clock-behind = 目前无法创建链接：本服务器的时钟落后于已发出的 ID。

## Edits

link-banned = 管理员已停用此链接，只有管理员才能启用或删除它。
bulk-refused = 由于 { $code }，未做任何更改：{ $cause }
edited-meanwhile = 在您打开表单之后，以下内容已被修改：{ $fields }。详情见修改记录。再次保存将以本表单的内容覆盖它。
