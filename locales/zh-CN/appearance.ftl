## Admin → Appearance

nav-appearance = 外观
nav-server = 服务器
appearance-text = 链接已结束、需要密码或不存在时，访客会看到这些内容；共享报告中也会显示。
appearance-see = 查看访客页面
appearance-basics = 名称、颜色和链接
hint-appearance-name = 访客所熟悉的组织名称。
field-accent = 强调色
hint-accent = 用于按钮和链接。留空则为蓝色。
footer-links = 页脚链接
field-footer-label = 链接文字
field-footer-url = 地址
hint-footer-links = 例如隐私声明或法律声明。清空一行即可删除；保存后会增加空行，最多八行。
logo = 标志
field-logo = PNG 文件
hint-logo = 最大 1 MiB，每边最多 2,048 像素。二维码也可以带上它。
logo-upload = 上传标志
logo-none = 尚未设置标志。管理员可在“管理 → 外观”中添加。
logo-too-large = 文件大于 1 MiB。
png-invalid = 这不是 PNG 图片，或者文件已损坏。
png-too-wide = 图片的宽或高超过 { $max } 像素。
colour-invalid = 这不是颜色值。请写成 #1a56d6 的形式。
try-in-a-moment = 尝试次数过多。请几秒后再试。
try-in-a-minute = 尝试次数过多。请一分钟后再试。
try-in-minutes = 尝试次数过多。请 { $minutes } 分钟后再试。
host-named-invalid = “{ $line }”不是主机名（例如 example.com）。
