### Model-translated from the English.

## The editor

duplicate = 创建副本
duplicate-link = 创建 { $value } 的副本
duplicate-text = 这会创建一个新链接，沿用此链接的设置，点击数从零开始。
duplicate-no-password = 密码不会被复制：请在“时间与限制”中设置。
section-campaign = 推广活动（UTM）
section-campaign-empty = 没有 UTM 参数
section-limits = 时间与限制
section-limits-empty = 任何人随时都可访问
section-rules = 规则
section-rules-empty = 没有按设备、语言、国家或时间的规则
section-redirect = 跳转
section-redirect-empty = 临时跳转，不转发任何内容
section-card = 预览卡片
section-card-empty = 聊天应用显示目标网址自己的预览
section-sharing = 共享
section-sharing-empty = 仅所有者和管理员
section-programs = 供程序使用
section-programs-empty = 没有外部 ID 或元数据
section-try = 试一试
section-try-empty = 保存之前，看看访客会到达哪里

## UTM parameters

field-utm_preset = 预设
field-utm_source = 来源
field-utm_medium = 媒介
field-utm_campaign = 活动
field-utm_content = 内容
field-utm_term = 关键词
field-track_conversions = 跟踪转化
hint-track_conversions = 在目标网址中加入 snl_click=…，以便您的网站上报注册和销售。
no-preset = 无
campaign-text = 这些值会写入目标网址的查询参数。
manage-presets = 管理预设
utm-presets = UTM 预设
utm-presets-text = 预设可以一步填好链接的推广字段，让整个团队的写法保持一致。
utm-preset-add = 添加预设
utm-preset-empty = 请至少为预设填写一个 UTM 值。
utm-preset-unknown = 没有此名称的 UTM 预设。
utm-preset-exists = 已有同名预设。如需更改，请点击它旁边的“编辑”。
utm-preset-limit = 预设最多只能有 { $max } 个。
confirm-remove-preset = 移除此预设？
confirm-remove-preset-text = 整个团队都将失去它。用它创建的链接保持不变。
confirm-remove-preset-button = 移除预设

## History

history-set = 将“{ $field }”设为 { $to }
history-changed = 将“{ $field }”从 { $from } 改为 { $to }
history-cleared = 清除了“{ $field }”（原为 { $from }）
history-on = 开启了“{ $field }”
history-off = 关闭了“{ $field }”
history-handed-over = 将链接从 { $from } 移交给 { $to }
history-password-on = 设置了密码
history-password-off = 移除了密码
history-password-changed = 更改了密码
history-disabled-on = 停用了链接
history-disabled-off = 启用了链接
history-banned-on = 禁止所有者启用它
history-banned-off = 解除了禁止
history-shared-on = 与团队共享了它
history-shared-off = 停止了共享
history-team_edit-on = 允许团队编辑它
history-team_edit-off = 不再允许团队编辑它
history-tags-added = 添加了标签 { $value }
history-tags-removed = 移除了标签 { $value }
history-rules-added = 添加了规则 { $value }
history-rules-removed = 移除了规则 { $value }
history-splits-added = 在分流中添加了：{ $value }
history-splits-removed = 从分流中移除了：{ $value }
history-reordered = 调整了“{ $field }”的顺序

## The card

field-card = 预览卡片
field-card-title = 卡片标题
field-card-description = 描述
field-card-image = 图片
hint-card-image = 网络上一张图片的网址。
card-text = 聊天和社交应用会显示此卡片。打开链接的人照常跳转。
