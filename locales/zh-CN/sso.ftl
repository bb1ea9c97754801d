### Model-translated from the English.

sso-off = 此服务器未配置单点登录。
sso-unreachable = 登录服务暂时不可用，请稍后重新登录。
sso-stale = 本次登录已超时，或是在其他窗口或地址发起的。请重新登录。
sso-denied = 登录已取消，或被登录服务拒绝。
sso-invalid = 无法接受登录服务的响应。请重新登录；原因见服务器日志。
sso-not-admitted = 你的账号无权使用此服务器。账号需要有属于获准域名且已验证的邮箱，或属于获准的用户组。
sso-disabled = 你在此服务器上的账号已被停用。
sso-groups-left-out = 登录服务没有列出你的用户组，很可能是因为数量过多。请让管理员将其设置为只发送分配给此应用的用户组。
sso-refused = 已被登录服务拒绝
sso-heading = 单点登录
sso-connect = 关联单点登录
sso-connect-text = 关联后，单点登录将进入此账号，你的链接和密钥保持不变。此后，只有在登录服务允许你登录时，此账号才可使用。
sso-connected = 你的单点登录已关联到此账号。
sso-connected-already = 此账号已关联另一个单点登录身份。
sso-taken = 此单点登录身份已关联到账号 { $name }。如果你不再需要该账号，请让管理员将其停用，然后重新关联。
sso-would-demote = 未进行关联，因为你将因此失去管理员角色。请先在登录服务中加入管理员用户组。
done-connected = 已关联单点登录。
