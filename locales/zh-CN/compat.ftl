### Model-translated from the English.

## Tags across links

compat-tag-unknown = 没有链接使用此标签。
compat-tag-taken = 已有同名标签。
compat-tag-not-yours = 此标签只用在你无权修改的链接上。

## Shlink’s API

compat-key-missing = 请在 X-Api-Key 请求头中发送 API 密钥。运维人员可用 `snowlink key create` 创建密钥。
compat-call-unknown = Shlink 的 API 中没有此调用。
compat-no-mercure = 本服务器不通过 Mercure 发送实时更新。
compat-prefix-alone = 路径前缀只能与自定义短码一起使用。
compat-key-filter = 链接不记录由哪个密钥创建，因此无法按密钥筛选。
compat-one-not-found = 每个域名对所有未知路径只有一个跳转地址。请将其设为无效短链接的跳转地址，并将此项留空。
compat-condition-unknown = 本服务器的规则无法判断“{ $condition }”。
compat-condition-twice = 一条规则只能有一个此类条件。
compat-parameter-name = 查询参数的名称不能为空，也不能包含“=”。

## YOURLS’s API

compat-credentials-missing = 请用“signature”发送 API 密钥，或发送“username”和“password”。运维人员可用 `snowlink key create` 创建密钥。
compat-timed-signature = 密钥只以哈希形式保存，因此不支持限时签名。请直接用“signature”发送 API 密钥，不要带“timestamp”。
compat-callback-invalid = 回调须为 JavaScript 名称，由字母、数字、“_”、“$”和点组成，最多 { $max } 个字符。
compat-link-added = 链接已创建。
compat-link-exists = 已有指向此地址的链接。
compat-not-simple = 请以 XML 或 JSON 格式获取统计数据。
