; What the markup of Astro, Svelte and Vue components shares. A component's tag is a call.

; pattern: (?P<hide>\A\s*---.*?^---|<(script|style)\b.*?(?:</\2|\Z))|(?P<comment><!--.*?(?:-->|\Z))
; pattern: <(?:\w+\.)*(?P<call>[A-Z]\w*)

; let word: (?<![\w$\x80-\xff\#@/-])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+
; let braces: \{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\})*+\}
; let strings: (?P<hide>'[^'\n]*'|"[^"\n]*"|(?<=[\w"'}/]>)[^<>{}()]*+(?=[<{])|</?[\w.:-]+|[\w:-]+=(?=["{]))
;   |(?:`|\})(?P<hide2>[^`{}()$\n]*+)(?:\$(?=\{)|`)
; let names: (?!(?:if|else|in|of|as|then|catch|new|typeof|await|async|const|return|true|false|null|undefined)\b)
;   (?:(?P<call><<word>>)\(|(?P<ref><<word>>))
