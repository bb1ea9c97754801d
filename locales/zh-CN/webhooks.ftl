### Model-translated from the English.

## Errors

webhook-unknown = 没有这个 Webhook。
webhook-delivery-unknown = 没有这条投递记录。系统只保留最近的记录。
webhook-limit = 最多只能有 { $max } 个 Webhook。
webhook-url-invalid = 这不是以 https:// 或 http:// 开头的地址。
webhook-private = { $address } 不是公网地址。运维人员可以设置 SNOWLINK_WEBHOOK_ALLOW_PRIVATE=true 来允许它。
webhook-events-empty = 请至少选择一种事件。

## Endpoints

webhook-none = 还没有 Webhook
webhook-none-text = 在下方添加一个，即可在链接变动或被点击时通知其他服务。
webhook-add = 添加 Webhook
webhook-change = 修改或移除
webhook-remove = 移除此 Webhook
confirm-remove-webhook = 移除此 Webhook？
confirm-remove-webhook-text = 它的签名密钥、历史投递记录以及所有等待发送的事件都将丢失。
confirm-remove-webhook-button = 移除 Webhook
webhook-secret = Webhook 已添加。请立即复制签名密钥，它不会再次显示。
webhook-url = 地址
webhook-url-hint = 每个事件都会以带签名的 JSON 发送到此地址。
webhook-events = 事件
webhook-link-created = 创建链接
webhook-link-changed = 修改链接
webhook-link-deleted = 删除链接
webhook-link-broken = 链接的目标失效
webhook-clicks-recorded = 点击（分批发送）
webhook-conversion-recorded = 上报转化
webhook-state = 状态
webhook-active = 正常
webhook-failing = 自 { $value } 起持续失败
webhook-waiting = 等待中
webhook-dropped = 已丢弃
webhook-dropped-text = 部分事件因等待超过三天或积压过多而被丢弃。标记为失败的投递可以重新发送。

## Deliveries

webhook-deliveries = 投递记录
webhook-no-deliveries = 这里没有投递记录
webhook-no-deliveries-text = 创建、修改或打开一个链接，然后刷新本页。
webhook-all = 全部
webhook-pending = 待发送
webhook-delivered = 已送达
webhook-failed = 失败
webhook-retrying = 失败，将重试
webhook-event = 事件
webhook-time = 时间
webhook-attempts = 尝试次数
webhook-attempted = 最近一次尝试
webhook-answer = 响应
webhook-resend = 重新发送
webhook-older = 更早
done-webhook-resent = 此投递稍后将重新发送。
