## Cards

card-preview = 卡片在聊天中的样子
card-show-image = 显示图片
card-image-failed = 无法从这个地址加载图片。
card-image-invalid = 请填写图片的网址，例如 https://example.com/sale.png。
card-untitled = 尚无标题

## QR codes

qr-design = 设计二维码
qr-result = 效果
qr-of = { $value } 的二维码
qr-try-it = 大量印刷前，请先用手机扫描一下。
qr-none = 这样无法生成可用的二维码
qr-none-text = 原因见表单中的提示。
qr-foreground = 颜色
qr-background = 背景
qr-margin = 边距
qr-margin-hint = 以二维码的小方格为单位。少于 4 格时，请在四周留白。
qr-size = 尺寸（像素）
qr-size-hint = SVG 在任何尺寸下都清晰。
qr-logo = 在中间放置标志
qr-add-logo = 添加可放在中间的标志
qr-show = 显示
qr-faint = 这两种颜色太接近，无法扫描。请加深二维码的颜色，或调浅背景。
qr-inverted = 许多扫描器无法识别深色背景上的浅色二维码。请对调这两种颜色。
qr-no-room = 此短链接太长，没有放置标志的空间。
qr-sheet-title = 待打印的二维码
qr-sheet-missing = 因已删除或你无权查看而略去的链接：{ $value } 个。
qr-sheet-too-long = 每次最多可打印 { $max } 个链接。请少选一些。
qr-sheet-empty = 未选择链接
qr-sheet-empty-text = 请先在链接列表中勾选。
qr-columns = 每行数量
qr-untitled = 不显示标题
qr-print = 打印
qr-print-hint = 请通过浏览器菜单打印。只会打印二维码。

## Broken targets
