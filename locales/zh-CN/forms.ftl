### Model-translated from the English.

## Every form

form-outcome-unknown = 此表单之前已提交过，但结果未知。再次提交前，请先确认它是否已经生效。
done-lapsed = 你的登录已失效。你填写的内容已保留，登录后会自动提交。
resume = 你已重新登录
resume-text = 点击“继续”，按你填写的内容提交表单。
show-password = 显示
hide-password = 隐藏
