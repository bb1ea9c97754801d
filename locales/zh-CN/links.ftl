### Model-translated from the English.

## Shortening

home = 把长链接变短
home-text = 粘贴网址，即可获得短链接和二维码。
home-closed = 这是一个私有短链接服务
home-closed-text = 请登录后创建短链接。管理员可以向您发出邀请。
home-closed-operator = 您是本服务器的运维人员吗？请打开启动时显示的设置链接，或运行“snowlink user add NAME”。若要向所有人开放，请设置 SNOWLINK_PUBLIC=true。
url-placeholder = 粘贴一个长网址
shorten = 缩短
options = 自定义短码及更多选项
made = 您的短链接
qr-code = 二维码

## A link's fields

field-url = 目标网址
field-slug = 短码
field-domain = 域名
field-title = 标题
field-tags = 标签
field-tag = 标签
field-owner = 所有者
field-shared = 与团队共享
field-team_edit = 允许团队编辑
field-disabled = 已停用
field-banned = 已被管理员停用
field-starts_at = 生效时间
field-expires_at = 过期时间
field-tz = 时区
field-max_clicks = 点击上限
field-fallback_url = 备用网址
field-redirect_status = 跳转类型
field-forward_query = 转发查询参数
field-forward_path = 转发路径
field-confirm = 打开前先询问
field-rules = 规则
field-splits = A/B 分流
hint-slug = 留空则自动生成。
hint-rename = 旧的短码仍然有效。
hint-tags = 用逗号分隔。
hint-shared = 所有用户都能查看此链接及其统计。
hint-disabled = 访客会看到链接已停用的提示。
hint-max_clicks = 机器人和预览不计入。
hint-confirm = 访客需先按一下按钮，因此邮件扫描程序不会消耗次数。将上限设为 1 时会自动开启。
hint-fallback_url = 链接失效后访客前往的网址。
hint-keep-password = 留空则保留当前密码。
hint-redirect_status = 浏览器会把永久跳转缓存一小时。
hint-forward_query = /code?a=1 会在目标地址中设置 a=1。
hint-forward_path = /code/a/b 会把 /a/b 附加到目标网址。
remove-password = 移除密码
status-301 = 301 永久
status-302 = 302 临时
status-307 = 307 临时，保留请求方法
status-308 = 308 永久，保留请求方法

## The list

your-links = 链接
search = 搜索
any = 不限
field-state = 状态
field-sort = 排序
state-active = 有效
state-scheduled = 未生效
state-ended = 已失效
state-disabled = 已停用
state-blocked = 已屏蔽
sort-newest = 最新优先
sort-oldest = 最早优先
sort-clicks = 点击最多
badge-rules = 规则
badge-shared = 已共享
edit = 编辑
edit-link = 编辑 { $value }
choose-link = 选择 { $value }
choose-all = 选择本页全部
bulk-action = 对所选链接的操作
bulk-tag = 添加标签
bulk-untag = 移除标签
bulk-disable = 停用
bulk-enable = 启用
bulk-transfer = 移交
bulk-delete = 删除
bulk-tag-name = 要添加或移除的标签
bulk-apply = 应用于所选
pages = 分页
first-page = 第一页
next-page = 下一页
no-links = 还没有链接
no-links-text = 请在上方粘贴网址，或在“工具”中导入链接。
no-links-viewer = 有人与团队共享链接后，它们会显示在这里。
no-matches = 没有匹配的链接
no-matches-text = 请减少关键词，或清除筛选条件。
done-deleted = 已删除。
done-nothing-chosen = 未执行任何操作：请先勾选链接。
done-no-tag = 未执行任何操作：请先输入标签。
confirm-delete = 确定永久删除吗？
confirm-delete-text = 这些短链接将失效，其统计也会被清除。停用可以恢复，删除则不能。
confirm-delete-button = 删除

## One link

nav-link = 链接
nav-overview = 概览
link-blocked = 此链接可能指向本服务器已屏蔽的主机，因此不会为访客跳转。
ban-link = 禁止所有者启用
created = 创建时间
aliases = 曾用短码
preview-page = 预览页
history = 修改记录
no-history = 从未修改
no-history-text = 每次修改及其操作者都会列在这里。
yes = 是
no = 否
limits = 时间与限制
redirect = 跳转
rules-text = 第一条满足全部条件的规则决定访客的去向。
splits-text = 未命中规则的访客将按权重分配到这些网址，而不是目标网址。同一访客始终得到同一个网址。
add-rule = 添加规则
add-another = 再添加一个
move-up = 上移
language = 语言
field-query = 查询参数
field-network = 网段
field-after = 开始于
field-before = 结束于
field-goes-to = 前往
field-weight = 权重
field-address = IP 地址
field-at = 时间
try-rules = 试一试：访客会到达哪里？
try = 测试
lands-by-rule = 命中第 { $value } 条规则。访客将前往：
lands-by-split = 未命中任何规则。访客将前往以下之一：
lands-by-target = 未命中任何规则。访客将前往：
owner-only = 只有链接的所有者或管理员可以删除它、清除其点击记录，或更改其所有者和共享设置。
owner-disabled = 该用户已被停用，不能接收链接。
owner-same = 这些链接已经属于该用户。请选择其他人。
