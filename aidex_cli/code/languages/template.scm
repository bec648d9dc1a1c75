; What the markup of Astro, Svelte and Vue components shares. A component's tag is a call.

; pattern: (?P<hide>\A\s*---.*?^---|<(script|style)\b.*?(?:</\2|\Z))|(?P<comment><!--.*?(?:-->|\Z))
; pattern: <(?:\w+\.)*(?P<call>[A-Z]\w*)

; let word: (?<![\w$\x80-\xff\#@/-])(?!\$\{)[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+
; let braces: \{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\})*+\}
; Inside an expression: strings, comments, and the tags, attribute names and text of nested markup.
; let strings: (?P<hide>(?<!\w)'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`$]*+`|/\*.*?(?:\*/|\Z)|(?<=\s)//[^\n]*
;   |(?<=[\w"'}/]>)[^<>{}()]*+(?=[<{])|(?<=[\w"'}/]>)[^<>{}]*+(?=</)|</?[\w.:-]+|[\w:-]+=(?=["{]))|`[^`]*+`
; The text of a template literal. Once that is hidden, the strings in its expressions can be.
; let literals: (?P<hide>[`}][^`{}$]*+(?:\$(?=\{)|`(?![^`{}\n]*\$\{)))
; let names: (?!(?:if|else|in|of|as|then|catch|new|typeof|await|async|const|return|true|false|null|undefined)\b)
;   (?:(?P<call><<word>>)\(|(?P<ref><<word>>))
