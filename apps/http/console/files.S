// The console's files, each as a C string.
.macro text_file symbol, path
  .global \symbol
\symbol:
  .incbin "\path"
  .byte 0
.endm

.section .rodata
text_file kConsolePage, index.html
text_file kConsoleIcon, icon.svg
text_file kConsoleScript, console.js
text_file kConsoleStyles, console.css

.section .note.GNU-stack, "", %progbits
