### Model-translated from the English.

## The account

account = 账户
zone-label = 显示和输入时间所用的时区
hint-zone = 此设置保存在当前浏览器中。
change-password = 修改密码
field-current-password = 当前密码
field-new-password = 新密码
done-password = 密码已修改，其他地方的登录均已退出。

## Tools

bookmarklet = 书签小工具
bookmarklet-text = 把此按钮拖到书签栏。在任意页面点击它，即可打开已填好该页网址的表单。
bookmarklet-name = 用 Snowlink 缩短
new-key = 新建密钥
new-key-text = 请立即复制密钥，它不会再次显示。
create-key = 创建密钥
api-reference = API 参考
api-key-where = 每次调用都需要密钥。请在“工具 → API 密钥”中创建，或运行“snowlink key create”。
api-key-get = 获取密钥
field-name = 名称
field-scope = 权限
hint-key-name = 密钥的用途。
hint-key-expiry = 密钥在当天结束前有效，留空则永不过期。
scope-create = 仅创建链接
scope-read = 只读
scope-write = 创建、读取和编辑
scope-convert = 仅上报转化
scope-admin = 所有链接的全部权限
key = 密钥
user = 用户
never = 永不
revoke = 撤销
done-revoked = 密钥已撤销。
no-keys = 还没有密钥
no-keys-text = 在上方创建一个，即可在脚本中使用 API。

## Reports

report-text = 如果某个短链接指向钓鱼、恶意软件或垃圾信息，请告知管理员。
field-short-link = 短链接
field-reason = 它有什么问题？
report-send = 提交举报
done-reported = 谢谢，管理员会看到您的举报。

## Administration

field-role = 角色
invite = 邀请用户
invite-button = 生成邀请
default = 默认
domain-form = 添加域名
domain-form-text = 请先把域名指向本服务器。每个域名都有各自的短码。
domain-add = 添加域名
domain-exists = 此域名已存在。如需更改其跳转，请点击它旁边的“编辑”。
confirm-remove-domain = 移除此域名？
confirm-remove-domain-text = 它的跳转设置将丢失。仍通过该域名访问的访客将得到默认域名的链接。
confirm-remove-domain-button = 移除域名
field-root_url = 根路径跳转到
field-not_found_url = 未知短码跳转到
hint-root_url = 管理页面始终位于 /-/。
hint-not_found_url = 留空则显示通常的 404 页面。
reported = 被举报的链接
reported-target = 举报时的目标
reported-deleted = 之后已被删除
no-reports = 没有待处理的举报
no-reports-text = 访客可通过每个页面底部的“举报链接”进行举报。
disable-link = 停用链接
ban-code = 禁止所有者重新创建
block-host = 屏蔽 { $value }
dismiss = 忽略
blocklist = 屏蔽列表
blocklist-text = 指向这些主机及其子域名的链接将失效，也不能再创建。
field-hosts = 主机名，每行一个
block = 屏蔽
unblock = 解除屏蔽
confirm-block = 要屏蔽这些主机吗？
confirm-block-text = 将停止工作的链接数：{ $value }。取消屏蔽后它们会恢复。
confirm-block-ban = 你刚才查看的链接也会被停用，且其所有者无法启用它。
nodes = 节点
nodes-text = 最近一周使用过此数据库的服务器。ID 中数据中心与工作节点的位数为 { $value }。
lease = 租约
lease-source = 来源
node-started = 启动时间
node-seen = 最近上报
node-leased = 持有中
node-unleased = 未持有
node-silent = 无响应
node-stopped = 已停止
seconds-ago = { $value } 秒前
version = 版本
decoder = ID 解码器
field-code-or-id = 短链接、短码或 ID
decode = 解码
id-id = ID
id-time = 时间
id-datacenter = 数据中心
id-worker = 工作节点编号
id-sequence = 序列号
