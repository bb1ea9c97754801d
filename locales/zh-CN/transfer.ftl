### Model-translated from the English.

## The page

import = 导入
import-text = 可从 Shlink、YOURLS、Bitly、Dub、Kutt、Chhoto、Polr 或 Snowlink 导入链接，也可导入任何带网址列的表格或网址列表。短码保持不变，已有链接不会被覆盖。
import-file = 文件
import-file-hint = CSV、Excel、OpenDocument、JSON 或 YOURLS 数据库转储，最大 256 MiB。确认读取结果后才会导入。
import-date-order = 日期顺序
import-order-none = 根据文件判断
import-order-dmy = 日在前（dmy）
import-order-mdy = 月在前（mdy）
import-order-ymd = 年在前（ymd）
import-zone = 时区
import-zone-hint = 用于不带时差的时间，例如 Asia/Shanghai。
import-encoding = 编码
import-encoding-hint = 用于非 Unicode 文件，例如 gbk。
export = 导出
export-text = 下载你能看到的所有链接。
export-csv = 下载 CSV
export-jsonl = 下载 JSON Lines
import-check = 检查文件
import-live-hint = 可以直接读取运行中的 Shlink 或 Kutt，Shlink 的规则和每次访问也会一并导入。请在本服务器上运行：
import-check-of = 检查 { $value }
import-check-again = 重新检查
import-other-file = 选择其他文件
import-first-rows = 前几行的读取结果
import-details = 详情
import-new-code = 将生成新短码
import-columns = 各列的内容
import-answer = 请在下方确认或更正每一列的内容，然后再次检查。
import-sheet = 工作表
import-sheet-hint = 要读取的工作表的名称。
import-register = 注册文件中的域名
import-register-hint = 这些链接将保留各自的域名。若某个域名将成为本服务器自己的地址，请不要勾选。
import-running = 正在导入 { $value }
import-at-start = 正在读取文件。
import-at-rows = 行数：
import-at-clicks = 点击：
import-goes-on = 离开此页面后导入仍会继续。一小时内回到此页面即可查看报告。
import-failed = 导入已中止：{ $value }再次导入不会重复添加。
import-interrupted = 服务器在导入期间停止了。请再次导入以完成；不会重复添加。
import-upload-gone = 此文件已不再保留，请重新上传。
export-text-own = 下载你的链接。
export-passwords = 文件不含密码，因此带密码的链接再次导入时会被停用。
export-filtered = 仅限符合列表筛选条件的链接：
export-unfiltered = 清除筛选条件
export-team = 同时包含队友共享的链接

## What a column holds

import-role-ignore = 不读取
import-role-url = 目标网址
import-role-code = 短码
import-role-short-url = 短链接
import-role-domain = 域名
import-role-title = 标题
import-role-tags = 标签
import-role-created-at = 创建于
import-role-starts-at = 开始于
import-role-expires-at = 到期于
import-role-clicks = 点击
import-role-max-clicks = 点击上限
import-role-password = 有密码
import-role-disabled = 已停用
import-role-enabled = 已启用
import-role-status = 状态
import-role-aliases = 其他短码
import-role-click-time = 点击时间
import-role-referrer = 来源页面
import-role-user-agent = 用户代理
import-role-ip-address = IP 地址（不保存）
import-role-country = 国家
import-role-region = 地区
import-role-city = 城市
import-role-unknown = “{ $value }”不是“角色=列名”的形式。角色可以是：{ $roles }。
import-role-twice = 有两列都被指定为“{ $role }”，请只选一列。
import-column-unknown = 文件中没有“{ $column }”列。现有的列：{ $names }。
import-ask-no-target = 无法确定哪一列是目标网址。是哪一列？
import-ask-target = “{ $target }”和“{ $other }”都含有网址。哪一列是目标网址？另一列是短链接吗？
import-ask-code = “{ $column }”看起来是短码列，但未被读作短码，这些链接将得到新短码。这一列是短码吗？
import-say-target = { $question }请指定 url=列名，可选的列：{ $names }。
import-say-which = { $question }未保存任何内容。请指定“url={ $other }”和“short_url={ $target }”，或反过来。
import-say-code = { $question }未保存任何内容。若是，请指定“code={ $column }”；若没有短码列，请指定“code=”。

## The report

import-report = { $value } 的导入报告
import-summary = 已添加 { $added } 条，已存在 { $existing } 条，未导入 { $refused } 条。
import-summary-dry = 尚未保存任何内容：将添加 { $added } 条，已存在 { $existing } 条，无法导入 { $refused } 条。
import-source-snowlink = 按 Snowlink 导出文件读取。
import-source-shlink = 按 Shlink 导出文件读取。
import-source-yourls = 按 YOURLS 导出文件读取。
import-source-bitly = 按 Bitly 导出文件读取。
import-source-dub = 按 Dub 导出文件读取。
import-source-kutt = 按 Kutt 导出文件读取。
import-source-chhoto = 按 Chhoto 导出文件读取。
import-source-table = 按链接表格读取。
import-source-list = 按网址列表读取。
import-unregistered-domains = 以下域名未在此注册，其短码归入默认域名：{ $names }。
import-moved-since = 部分链接已被移到其他域名，并保留在那里：{ $names }。
import-ignored-columns = 未读取的列：{ $names }。
import-refusals = 未导入
import-changes = 已导入，但有改动
import-line = 行
import-value = 值
import-reason = 原因
import-more = 共 { $value } 条，这里只显示开头部分。
import-see-links = 查看链接
import-summary-verify = 能到达目标的短链接：{ $existing } 条；不能到达的：{ $refused } 条。
import-clicks = 单次点击：已添加 { $added } 次，已存在 { $existing } 次。
import-clicks-dry = 单次点击：将添加 { $added } 次，已存在 { $existing } 次。
import-clicks-without-link = 因链接已在来源处删除或不在这里而略过的点击：{ $count } 次。
import-source-polr = 按 Polr 导出文件读取。
import-read-as-log = 按点击日志读取。
import-register-flag = 若要让它们使用各自的域名，请加上 --register-domains 导入。
import-register-parameter = 若要让它们使用各自的域名，请加上 register_domains=true 导入。
import-register-ask = 若要让它们使用各自的域名，请先让管理员注册。
import-registered = 已注册的域名：{ $names }。
import-would-register = 将注册的域名：{ $names }。
import-pages-missing = 此文件只是 API 响应的一部分：缺少 { $count } 条链接。请把其余各页追加到文件中。
import-pages-follow = 此文件只是 API 响应的一部分：后面还有更多页。请把它们追加到文件中。
import-other-sheets = 只读取了工作表“{ $sheet }”。以下工作表也含有网址：{ $names }。
import-no-options = 转储中没有选项表，因此无法得知是否有插件为链接设置了密码。若有，请转储整个数据库。
import-plugins = 以下插件处于启用状态，它们对访问者的作用不会随之迁移：{ $names }。
import-live-missing = 服务器统计的链接数多于实际返回的：缺少 { $count } 条。请再次运行导入。
import-departed = 此前导入的链接中，有 { $count } 条已不在该服务器的列表里。它们在这里仍然有效，如需停用请删除。其中包括：{ $names }。
import-live-stopped = 导入提前中止（{ $cause }）。已导入的内容会保留，请再次运行以导入其余部分。
import-kutt-own-links = 此密钥不属于管理员，因此只读取了其所属用户的链接。
import-kutt-utc = Kutt 的时间均为 UTC，因此未使用所设的时区。
import-shlink-settings = Shlink 的孤立访问和服务器设置不会随之导入。若它以 301 跳转或会附加额外路径，请为链接设置 redirect_status 或 forward_path。
import-no-passwords = 文件未显示哪些链接设有密码，因此它们在这里是公开的。请在切换前重新设置密码。
import-no-limits = 文件未显示规则、有效期和访问次数上限，因此其中的链接在这里没有这些设置。“snowlink import --from shlink”可以导入它们。
import-domains-apart = 在 { $domain } 上，对于该域名没有的短码，Shlink 也会用默认域名的链接响应。这些地址在这里不存在，共 { $count } 个，前几个是：{ $names }。
import-one-not-found = { $domain } 对未知短码和其他路径各有一个跳转。这里两者都使用前者。
import-redirect-differs = { $domain } 原先把域名本身或未知短码跳转到 { $url }，这里则不是。
import-redirects-refused = 此域名的跳转未导入：{ $cause }
import-skipped = 无需导入
import-more-command = 命令“snowlink import”会列出全部。

## A whole file

import-too-large = 上传的文件最大为 { $max } MiB。更大的文件请在服务器上运行“snowlink import FILE”。
import-not-a-form = 请直接把文件作为请求体发送，不要使用表单：curl --data-binary @FILE。
import-empty = 文件是空的。
import-not-text = 这既不是文本，也不是 .xlsx 或 .ods 工作簿。若是不带字节顺序标记的 UTF-16，请把编码设为 utf-16le。
import-not-unicode = 第 { $line } 行不是 UTF-8。请设置文件的编码（例如 gbk 或 windows-1252），或把文件另存为 UTF-8。
import-encoding-unknown = 无法识别此编码。请使用 gbk、windows-1252 或 shift_jis 这样的名称。
import-no-url-column = 找不到目标网址列。请添加表头，把该列命名为“url”；其他列可以是“code”“title”和“tags”。
import-header-needed = 每一行都有“{ $delimiter }”，因此这可能是表格。请添加表头，写出各列的名称，例如“url,code”；若每行就是一个网址，只写“url”。
import-domains-share = 第 { $line } 行的“{ $link }”与第 { $first } 行另一个域名的链接短码相同，而两者都会归入默认域名。未保存任何内容。请注册文件中的域名，或删除其中一行，然后重新导入。
import-open-quote = 第 { $line } 行有未闭合的引号。
import-row-too-long = 第 { $line } 行超过 { $max } MiB。是否有未闭合的引号？
import-not-json = 文件不是有效的 JSON：{ $cause }。
import-date-order-needed = 第 { $line } 行的“{ $value }”有多种读法。请把日期顺序设为 dmy、mdy 或 ymd。
import-json-behind-text = JSON 从第 { $line } 行开始，前面有注释或其他文字。请删除它前面的内容。
import-phpmyadmin-json = 这是 phpMyAdmin 的 JSON。请改为以 SQL 格式导出数据库。
import-several-tables = 第 { $line } 行属于 YOURLS 数据库的另一张表，phpMyAdmin 导出所有表的 CSV 就是这样。请改为把数据库导出为 SQL。
import-gzip-damaged = gzip 文件已损坏或不完整：{ $cause }。
import-unpacks-too-large = 上传的文件解压后最大为 { $max } MiB。更大的文件请在服务器上运行“snowlink import FILE”。
import-workbook-too-large = 此工作簿解压后超过 { $max } MiB。请把含链接的工作表另存为 CSV。
import-workbook-damaged = 工作簿已损坏或不完整：{ $cause }。
import-old-workbook = 此工作簿是旧的 .xls 格式或设有密码。请另存为不带密码的 .xlsx 或 CSV。
import-zip-no-workbook = 此 ZIP 压缩包不是 .xlsx 或 .ods 工作簿。请先解压，再导入其中的文件。
import-sheet-unknown = 工作簿中没有此工作表。现有的工作表：{ $names }。
import-dump-cut-off = 从第 { $line } 行开始的 SQL 没有结束。转储是否不完整？
import-dump-no-links = 此转储中没有 YOURLS 或 Polr 数据表的行。
import-dump-two-tables = “{ $first }”和“{ $second }”都含有链接。请每次只转储一个站点的数据表。
import-many-domains = 文件中的新域名超过 { $max } 个。请在不注册域名的情况下导入。

## One row

import-extra-cells = 此行的单元格比表头多。含分隔符的单元格请加引号。
import-above-header = 此行位于表头之上。若是链接，请移到表头之下；否则请删除。
import-stray-quote = 此行的引号延续到了后面几行，那几行看起来是独立的行，也未导入。请闭合或删除该引号。
import-cut-off = 文件在此行中途结束。若此行是完整的，请在行末添加换行。
import-not-one-url = 此行不是单个网址。多列文件需要表头。
import-line-not-json = 此行不是 JSON 对象。
import-bad-date = “{ $column }”不是日期。请写成 2027-03-01 09:00 的形式。
import-bad-count = “{ $column }”不是有效的次数。
import-bad-value = “{ $column }”无效：{ $cause }。
import-bare-domain = 此短链接只有域名。域名本身的跳转目标由管理员设置。
import-code-taken = 此短码已被另一个链接使用。
import-code-deleted = 此短码属于一个已在这里删除的链接。
import-open-here = 此链接在来源处受保护或已停用，但这里有一个短码和目标都相同的公开链接。请保护或停用该链接。
import-domain-clash = { $domain } 未注册时其短码归入默认域名，而此短码在默认域名下已被另一个链接使用。
import-was-protected = 此链接在来源处受保护，因此已停用。请设置密码后再启用。
import-was-banned = 此链接在来源处已被封禁，因此已停用。只有管理员可以启用。
import-was-deleted = 此链接在来源处已被删除，因此已停用。
import-had-status = 此链接的状态为“{ $status }”，因此已停用。
import-owner-unknown = 这里没有此用户，因此该链接没有所有者。
import-title-changed = 标题被截断为 { $max } 个字符，或去掉了控制字符。
import-tags-changed = 标签被限制为 { $count } 个、每个 { $max } 个字符，或去掉了逗号或控制字符。
import-cannot-spool = 服务器无法将上传的文件保存到临时文件夹。
import-totals-row = 这是合计行，不是链接。
import-dump-row = 此行的值与数据表的列不一一对应，或不是普通的值。
import-code-diverts = 访问此地址的人目前会到达另一个链接：大小写不同、经由其路径，或是其计数像素。
import-stray = 之前的导入已把此链接放入默认域名。请在“工具”中或用“snowlink move”把它移到 { $domain }。
import-moved = 之前的导入把它放入了默认域名，现移到 { $domain }。
import-base-path = 之前在另一个基础 URL 下的导入给它的短码是“{ $code }”。现在它也获得此短码。
import-here = 已存在。
import-here-differs = 已存在且保持不变，但以下字段不同：{ $fields }。
import-adds-nothing = 之前的导入已创建它，或另一个链接已包含它的全部内容。
import-updated = 已随来源更新以下字段：{ $fields }。
import-had-rules = 它原有的规则不在文件中，因此所有访问者都会前往同一个目标。
import-had-shlink-rules = 它原有的规则不在文件中。“snowlink import --from shlink”可以导入这些规则。
import-rules-lost = 部分规则未导入。{ $causes }
import-rule-lost = 规则 { $number }：{ $cause }
import-not-started = 开始之前，它在这里返回 404，而 Shlink 会把访客送到 { $url }。
import-second-language = 它针对 { $names } 的规则在这里只检查访客的首选语言，而 Shlink 还会匹配优先级相近的次选语言。
import-visits-lost = 无法读取其访问记录，因此只有总数（{ $cause }）。
import-owner-unknown-yours = 这里没有此用户，因此该链接归你所有。
import-owner-changed = 它原属于此用户，现在归你所有。只有管理员的导入会保留所有者。
import-click-no-code = 此行没有说明点击的是哪个链接。
import-click-no-link = 你没有使用此短码的链接，因此它的点击都未导入。请先导入链接。
import-click-in-future = 点击时间在未来。

## Verifying

import-verify-log = 点击日志中没有可供验证的目标。试运行会列出哪些点击没有对应的链接。
import-verify-unknown = 没有链接使用此短码。
import-verify-below = 没有链接使用此短码，访客会到达把它当作路径的另一个链接。
import-verify-elsewhere = 它指向的是 { $url }。
import-verify-disabled = 其链接已停用。
import-verify-ended = 其链接已过期或次数已用完。
import-verify-scheduled = 其链接尚未生效。
import-verify-blocked = 其目标在屏蔽列表中。
import-verify-password = 其链接需要密码，而原先不需要。
import-verify-differs = 其链接的以下字段不同：{ $fields }。

## Moving links to another domain

move = 把链接移到另一个域名
move-text = 链接的短码、点击和历史记录保持不变，原地址将失效。
move-choose = 选择要移动的链接
move-here = 把链接移到这里
move-one-domain = 本服务器只有一个域名。管理员可以添加更多。
move-from = 从
move-to = 到
move-search = 仅限搜索到的链接
move-tag = 仅限带此标签的链接
move-imported = 仅限从新域名导入的链接
move-imported-hint = 域名未注册时，导入会把它们放入默认域名。
move-review = 查看将移动的链接
move-nothing = 你没有符合条件的链接。
move-same-domain = 请选择与链接当前域名不同的域名。
move-code-taken = 在新域名下，“{ $code }”属于另一个链接或已删除的链接。
move-summary = 已移动 { $moved } 条，未移动 { $left } 条。
move-summary-dry = 尚未移动任何链接：将移动 { $moved } 条，保留 { $left } 条。
confirm-move = 移动这些链接？
confirm-move-text = 它们的原地址将失效（包括已印刷或已发出的），并可被其他链接使用。
confirm-move-button = 移动链接
