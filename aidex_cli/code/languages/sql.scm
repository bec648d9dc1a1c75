; extensions: sql ddl psql pgsql plsql

; No grammar reads every dialect, and one loses the rest of a file at its first stored procedure.

; let word: [A-Za-z_\x80-\xff][\w\x80-\xff]*+
; let name: <<word>>|"[^"\n]+"|`[^`\n]+`|\[[^]\n]+\]
; let schema: (?:<<name>>\.)*+\[?
; let bare: (?<=\[)[^]\n]+|<<word>>|"[^"\n]+"|`[^`\n]+`
; let parentheses: \((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\))*+\)
; let create: \bcreate\s+(?:(?:or|replace|alter|temp|temporary|global|local|unlogged|virtual|foreign|external|transient
;   |materialized|recursive|secure|unique|fulltext|spatial|bitmap|(?:non)?clustered|constraint|(?:non)?editionable|force
;   |sql|security|invoker|(?:definer|algorithm)(?:\s*=\s*(?:'\s*'|[^\s'])+)?)\s+)*+
; let if_new: \s+(?:(?:non)?concurrently\s+)?(?:if\s+not\s+exists\s+)?+
; let more: \s*+(?!(?<=\n)(?:(?:create|alter|grant|revoke|go|delimiter|comment\s+on
;   |drop\s+(?:function|proc\w*|trigger|view))\b|/\s*$))
; let statement: (?:<<more>>[^\s;]++)*+;?
; let element: (?:\s*+(?:[^,()\s;]++|<<parentheses>>))*+

; Comments, the insides of strings, and the rows of a dump.
; pattern: (?P<comment>--[^\n]*|^[ \t]*\#[ \t][^\n]*|/\*.*?(?:\*/|\Z))|"[^"\n]*"|`[^`\n]*`
;   |'(?P<hide>(?:[^'\\]++|''|\\\\|\\'(?![\s,);])|\\)*+)'?|FROM stdin;(?P<hide2>.*?(?:^\\\.|\Z))

; pattern: (?i)(?<![\w$\x80-\xff])(?!(?:select|from|where|insert|into|values|update|set|delete|create|alter|drop|table|and
;   |or|not|null|as|on|in|is|join|by|if|then|else|when|case|begin|end|exists|primary|default|references|constraint)\b)
;   (?P<ref><<word>>)
; pattern: (?i)\b(?:table|into|references|exists|view|index|key|using|on|with|as)\s+<<schema>><<word>>\s*\((?!\s*\))
;   |\b(?:call|exec|execute(?:\s+(?:function|procedure))?)\s+(?!immediate\b)<<schema>>(?P<call><<word>>)
;   |(?<![\w$\x80-\xff])(?!(?:values|in|and|or|not|as|on|exists|key|unique|check|over|from|join|where|using|if|when|table
;   |n?(?:var)?char2?|varying|decimal|numeric|number|\w*int|enum|timestamp|float|(?:var)?binary)\b)(?P<call2><<word>>)\(

; pattern: (?i)(?P<extent><<create>>(?:
;   table<<if_new>><<schema>>(?P<def_struct><<bare>>)\]?(?:\s*(?P<body>\(|as\b))?
;   |view<<if_new>><<schema>>(?P<def_struct2><<bare>>)\]?(?:[^;]{0,2000}?\b(?P<body2>as)\b)?
;   |type<<if_new>><<schema>>(?P<def_enum><<bare>>)(?=\s+as\s+enum\b)
;   |(?:type(?:\s+body)?|domain)<<if_new>><<schema>>(?P<def_type><<bare>>)
;   |(?:index|sequence)<<if_new>>(?!on\b)<<schema>>(?P<def_variable><<bare>>)
;   |schema<<if_new>>(?P<def_namespace><<name>>))<<statement>>)

; A routine ends with its dollar-quoted body, else before the next statement that starts a line.
; pattern: (?i)(?P<extent><<create>>(?:
;   (?:function|procedure|proc|trigger|aggregate)<<if_new>><<schema>>(?P<def_function><<bare>>)
;   |package\s+(?:body\s+)?<<schema>>(?P<def_module><<bare>>))\]?
;   (?:<<more>>(?!(?:as|is|begin)\b|\$\w*\$)(?:<<parentheses>>|[^\s;(]++))*+(?:
;   \s*(?P<body>(?:as\s*)?(\$\w*\$)).*?(?:\5|\Z)<<statement>>
;   |\s*(?P<body2>as)\s*'\s*'<<statement>>
;   |\s*(?P<body3>as|is|begin)\b(?:<<more>>\S++)*+|;|))
; The routines of a package.
; pattern: (?i)^[ \t]+(?P<extent>(?:(?:member|static|constructor)\s+)?(?:function|procedure)\s+(?P<def_function><<word>>)
;   \s*+<<parentheses>>?(?:\s*return\s+[\w.%]+)?(?:\s+(?:pipelined|deterministic))?(?:\s*;|\s*\b(?P<body>as|is)\b
;   (?:(?:(?!\n[ \t]*(?:function|procedure)\b).)*?\bend\s+(?P=def_function)\s*;)?))

; Columns.
; pattern: (?i)<<create>>(?:table|type)<<if_new>><<schema>><<bare>>\]?\s*(?:as\s*(?:object\s*|table\s*)?)?\((?!\s*select\b)
;   (?P<keep>(?:[^();]++|<<parentheses>>)*+\))
; pattern: (?i)(?:constraint|primary|foreign|unique|check|fulltext|spatial|exclude|like|member|period\s+for
;   )\b<<element>>|(?:key|index)\s*(?:<<name>>\s*)?(?=\(\D)<<element>>
;   |(?P<extent>\[?(?P<def_field><<bare>>)<<element>>)
