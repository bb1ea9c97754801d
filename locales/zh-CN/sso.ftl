### Model-translated from the English.

sso-off = 此服务器未配置单点登录。
sso-unreachable = 登录服务暂时不可用，请稍后重新登录。
sso-stale = 本次登录已超时，或是在其他窗口或地址发起的。请重新登录。
sso-denied = 登录已取消，或被登录服务拒绝。
sso-invalid = 无法接受登录服务的响应。请重新登录；原因见服务器日志。
sso-not-admitted = 你的账号无权使用此服务器。账号需要有属于获准域名且已验证的邮箱，或属于获准的用户组。
sso-disabled = 你在此服务器上的账号已被停用。
