### Model-translated from the English.

## The page

import = 导入
import-text = 可从 Shlink、YOURLS、Bitly、Dub、Kutt、Chhoto 或 Snowlink 导入链接，也可导入任何带网址列的 CSV 文件或网址列表。短码保持不变，已有链接不会被修改。
import-file = 文件
import-file-hint = 最大 256 MiB。重复上传同一文件不会重复添加。
import-options = 日期和编码
import-date-order = 日期顺序
import-order-none = 根据文件判断
import-order-dmy = 日在前（dmy）
import-order-mdy = 月在前（mdy）
import-order-ymd = 年在前（ymd）
import-zone = 时区
import-zone-hint = 用于不带时差的时间，例如 Asia/Shanghai。
import-encoding = 编码
import-encoding-hint = 用于非 Unicode 文件，例如 gbk。
import-dry-run = 只检查，不导入
export = 导出
export-text = 下载你能看到的所有链接。文件不含密码，因此带密码或点击上限的链接再次导入时会被停用。
export-csv = 下载 CSV
export-jsonl = 下载 JSON Lines

## The report

import-report = 报告
import-summary = 已添加 { $added } 条，已存在 { $existing } 条，未导入 { $refused } 条。
import-summary-dry = 试运行，未保存任何内容：将添加 { $added } 条，已存在 { $existing } 条，无法导入 { $refused } 条。
import-source-snowlink = 按 Snowlink 导出文件读取。
import-source-shlink = 按 Shlink 导出文件读取。
import-source-yourls = 按 YOURLS 导出文件读取。
import-source-bitly = 按 Bitly 导出文件读取。
import-source-dub = 按 Dub 导出文件读取。
import-source-kutt = 按 Kutt 导出文件读取。
import-source-chhoto = 按 Chhoto 导出文件读取。
import-source-table = 按链接表格读取。
import-source-list = 按网址列表读取。
import-unregistered-domains = 以下域名未在此注册，其短码归入默认域名：{ $names }。若要区分域名，请在导入前注册：已导入的链接之后不会迁移，再次导入会重复添加。
import-ignored-columns = 未读取的列：{ $names }。
import-refusals = 未导入
import-changes = 已导入，但有改动
import-line = 行
import-value = 值
import-reason = 原因
import-more = 共 { $value } 条，这里只显示开头部分。命令“snowlink import”会列出全部。
import-see-links = 查看链接

## A whole file

import-too-large = 上传的文件最大为 { $max } MiB。更大的文件请在服务器上运行“snowlink import FILE”。
import-not-a-form = 请直接把文件作为请求体发送，不要使用表单：curl --data-binary @FILE。
import-empty = 文件是空的。
import-not-text = 这不是文本文件。请把工作簿另存为 CSV，或先解压压缩包。若是不带字节顺序标记的 UTF-16，请把编码设为 utf-16le。
import-not-unicode = 第 { $line } 行不是 UTF-8。请设置文件的编码（例如 gbk 或 windows-1252），或把文件另存为 UTF-8。
import-encoding-unknown = 无法识别此编码。请使用 gbk、windows-1252 或 shift_jis 这样的名称。
import-no-url-column = 找不到目标网址列。请添加表头，把该列命名为“url”；其他列可以是“code”“title”和“tags”。
import-header-needed = 每一行都有“{ $delimiter }”，因此这可能是表格。请添加表头，写出各列的名称，例如“url,code”；若每行就是一个网址，只写“url”。
import-domains-share = 第 { $line } 行的“{ $link }”与第 { $first } 行另一个域名的链接短码相同，而两者都会归入默认域名。未保存任何内容。请注册文件中的域名，或删除其中一行，然后重新导入。
import-open-quote = 第 { $line } 行有未闭合的引号。
import-row-too-long = 第 { $line } 行超过 { $max } MiB。是否有未闭合的引号？
import-not-json = 文件不是有效的 JSON：{ $cause }。
import-date-order-needed = 第 { $line } 行的“{ $value }”有多种读法。请把日期顺序设为 dmy、mdy 或 ymd。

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
import-domain-clash = { $domain } 的短码归入默认域名，而此短码在默认域名下已被另一个链接使用。请为此行换一个短码；若尚未导入 { $domain } 的任何链接，也可先注册该域名。
import-was-protected = 此链接在来源处受保护，因此已停用。请设置密码或上限后再启用。
import-was-banned = 此链接在来源处已被封禁，因此已停用。只有管理员可以启用。
import-was-deleted = 此链接在来源处已被删除，因此已停用。
import-had-status = 此链接的状态为“{ $status }”，因此已停用。
import-owner-unknown = 这里没有此用户，因此该链接没有所有者。
import-title-changed = 标题被截断为 { $max } 个字符，或去掉了控制字符。
import-tags-changed = 标签被限制为 { $count } 个、每个 { $max } 个字符，或去掉了逗号或控制字符。
import-cannot-spool = 服务器无法将上传的文件保存到临时文件夹。
