### Model-translated from the English.

metadata-too-large = 元数据最多 { $max } 字节。
metadata-not-json = 这不是有效的 JSON：{ $cause }
metadata-not-an-object = 元数据必须是用花括号括起的 JSON 对象。
external-id-spaces = 外部 ID 不能以空格开头或结尾。
external-id-taken = 同一所有者的另一条链接已使用此外部 ID。
external-id-taken-by = 链接 { $link } 已使用此外部 ID。
external-id-hand-over = 未移交任何链接：新所有者将有两条外部 ID 为“{ $id }”的链接，其中一条是 { $code }。请先修改或清除其中一个。
idempotency-key-invalid = 请只发送一个 Idempotency-Key，由 1 至 { $max } 个可打印 ASCII 字符组成。
idempotency-key-reused = 此 Idempotency-Key 已用于另一个内容不同的请求。每个新请求请使用新的键。
idempotency-key-under-way = 另一个带此 Idempotency-Key 的请求正在处理，且未创建链接。请重新发送。
expires-twice = expires_in 和 expires_at 只能提供一个。
template-in-host = 占位符必须位于主机名之后：路径、查询或片段中。
template-too-many = 一个目标最多可有 { $max } 个占位符。
template-own-host = 模板不能指向本服务器自己的短链接。
template-values-too-long = 链接名称后面的内容过长。
slug-slash = 斜杠必须位于两个词之间，如 team/hr。
slug-below-link = 他人的链接“{ $code }”占用了其下的所有路径，请换一个短码。
key-held-to-life = 此密钥的链接必须在 { $latest } 之前结束。
key-held-to-domain = 此密钥只能访问 { $domain } 下的链接。
key-held-cannot-import = 受速率、域名或链接有效期限制的密钥不能导入。
