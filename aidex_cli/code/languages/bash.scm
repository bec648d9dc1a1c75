; grammar: bash
; extensions: sh bash ksh
; filenames: .bashrc .bash_profile .bash_aliases .profile PKGBUILD
; interpreters: sh bash dash ash ksh

(variable_name) @ref
((comment) @comment (#not-match? @comment "^#!"))

(command_name (word) @call)
; Commands that run another.
((command name: (command_name (word) @_runner) . argument: (word) @call)
  (#any-of? @_runner "trap" "exec" "command" "time" "sudo" "nohup" "xargs")
  (#match? @call "^\\w"))
; An argument may name a function. Paths, options and numbers do not.
((command argument: (word) @ref) (#match? @ref "^[A-Za-z]*_[\\w:]+$"))

(function_definition name: (_) @def.function body: (_) @body) @extent

(program (variable_assignment name: (variable_name) @def.variable) @extent)
(if_statement (variable_assignment name: (variable_name) @def.variable) @extent)
(declaration_command (variable_assignment name: (variable_name) @def.variable)) @extent
(declaration_command "readonly" (variable_assignment name: (variable_name) @def.constant))

((command name: (command_name (word) @_source) . argument: (_) @import.module) @import.statement
  (#any-of? @_source "source" "."))
