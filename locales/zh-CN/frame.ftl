### Model-translated from the English.

## Every page

nav-main = 主导航
nav-links = 链接
nav-stats = 统计
nav-tools = 工具
nav-admin = 管理
nav-users = 用户
nav-domains = 域名
nav-abuse = 滥用
nav-webhooks = Webhook
nav-cluster = 集群
nav-shortcuts = 快捷工具
nav-keys = API 密钥
nav-transfer = 导入与导出
nav-export = 导出
report-link = 举报链接
go-home = 返回首页
copy = 复制
copied = 已复制
continue = 继续
save = 保存
cancel = 取消
remove = 移除
actions = 操作
done-saved = 已保存。
done-removed = 已移除。
error-not-found = 未找到
error-not-allowed = 没有权限
error-unavailable = 请稍候
error-other = 操作未成功

## Visitors

notice-unknown = 链接不存在
notice-unknown-text = 请检查是否输入有误，字母的大小写可能有区别。
notice-deleted = 链接已被删除
notice-deleted-text = 所有者已将它移除，请向分享者索取新的链接。
notice-blocked = 链接已被屏蔽
notice-blocked-text = 它指向本服务器不允许的网站。
notice-disabled = 链接已停用
notice-disabled-text = 它以后可能会重新启用。
notice-ended = 链接已失效
notice-ended-text = 它已过期，或已达到允许的打开次数。
notice-scheduled = 链接尚未生效
notice-scheduled-text = 它将于 { $value } UTC 生效。
gate-password = 此链接需要密码
gate-password-text = 请向分享者索取密码。
gate-limited = 此链接限制打开次数
gate-limited-text = 继续将用掉一次。
gate-confirm = 要打开此链接吗？
gate-confirm-text = 它会先询问，以免被扫描链接的程序打开。
preview = 此链接的去向
preview-varies = 其他访客可能会被带到别处，你在其他时间访问也可能如此。
preview-hidden = 此链接受到保护，因此不显示目标网址。
report-this = 举报此链接

## Logging in

log-in = 登录
log-in-sso = 使用单点登录
log-out = 退出登录
no-users-yet = 还没有任何账户。请打开服务器启动时显示的设置链接，或运行“snowlink user add NAME”。
setup = 欢迎使用 Snowlink
setup-text = 请创建管理员账户，之后可以邀请其他人。
join = 您收到了邀请
join-text = 请设置用户名和密码。您的角色将是：{ $value }。
create-account = 创建账户
field-user-name = 用户名或邮箱
field-password = 密码
hint-new-password = 至少八个字符。
role-admin = 管理员
role-member = 成员
role-viewer = 只读用户
