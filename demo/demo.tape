# The README's recording. scripts/record plays this in a scratch home with the demo's sessions.
Output raw.gif
Set FontFamily "DejaVu Sans Mono, Noto Sans Mono CJK SC, Noto Color Emoji"
Set FontSize 14
Set LetterSpacing 0
Set Width 1080
Set Height 540
Set Padding 12
Set Framerate 10
Set TypingSpeed 110ms
Set CursorBlink false

Hide
Type "ccs" Enter
Wait+Screen /by age/
Sleep 1s
Show
Sleep 2s
Down@900ms 2
Sleep 1s

# Find a session by a tool's output, and read it.
Type "/1006"
Sleep 1.5s
Enter
Type "v"
Sleep 3s
Escape@300ms 2
Sleep 1s

# Follow a renamed folder, and take that back.
Type "L"
Sleep 2.5s
Enter
Sleep 2.5s
Type "u"
Sleep 2.5s

# All that can be done to a session.
Enter
Sleep 3s
