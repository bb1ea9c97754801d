<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>go</ShortName>
  <Description>{{ page.t_with("keyword-description", page.domain_label("")) }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="16" height="16" type="image/svg+xml">{{ page.app.base_url }}/favicon.ico</Image>
  <Url type="text/html" method="get" template="{{ page.app.base_url }}/-/go?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" method="get" template="{{ page.app.base_url }}/-/go/suggestions?q={searchTerms}"/>
</OpenSearchDescription>
