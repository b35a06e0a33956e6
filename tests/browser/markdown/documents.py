"""Markdown to test with: a corpus, well-formed generated answers, and noise."""

CORPUS = [
    # Paragraphs and characters
    "One line",
    "First\nsecond\n\nThird  \nfourth\\\nfifth",
    "  Indented a little\n      and a lot  ",
    "Windows\r\nlines\r\n\r\n- and\r\n- lists\rtoo",
    "Trailing backslash\\",
    r"\*not\* \_emphasis\_ \# \[x\](y) \`z\` \\ \a C:\Users",
    "AT&T &amp; &lt;b&gt; &quot; &#233; &#x1F600; &#0; &nope; &constructor; a & b",
    "1 2 3 4 5, 3.14 and -5 + 2 = -3",
    "日本語の**太字**と`コード`。😀 *😀* **é**è",
    # Emphasis
    "*a* _b_ **c** __d__ ***e*** ~~f~~",
    "**bold *both* bold** *it **both** it* ***a** b* ***a* b** **a *b***",
    "snake_case_name and __init__ and 2 * 3 * 4 and un*believ*able",
    "**never closed and *neither",
    '**Total:** 12 €, **(a)**, *"quoted"*, **range [0, 1)** end',
    "*a**b**c* *a**b* ** not bold ** _____ ****",
    "**across\ntwo lines** ~~**both**~~",
    # Code spans
    "`a` ``b ` c`` ` d ` `*e*` `<f>` `&amp;` `g\\`",
    "one ` alone and **bold**",
    "`two\nlines` **`bold code`** *a `*` b*",
    "```inline``` at the start",
    # Links and images
    '[a](https://example.com) [b](/orders/1 "Title") [c](<https://example.com/a b>) [d](#top)',
    "[wiki](https://example.com/A_(b)) [**bold** `code`](https://example.com/?a=1&amp;b=2)",
    "[mail](mailto:a@example.com) [call](tel:+33100000000) [a [b] c](/x) [esc](/a\\)b)",
    "[1] [note] (aside) [a](not a link) [open](https://example.com/ never closed",
    "[outer [inner](/in) text](/out)",
    "[https://example.com/a](https://example.com/b) **[bold link](/x)**",
    "See https://example.com/a_b_c, (https://example.com/x) and https://example.com/A_(b).",
    "Not www.) nor www... nor a@b nor http: alone",
    "**https://example.com** <https://example.com/a> <a@example.com> first_last+x@mail.example.com.",
    '![A *cat*](/images/cat "Cat") [![badge](/images/b)](/x) Hello! [not image](/y)',
    # Headings and rules
    "# One\n## Two ##\n### *Three*\n###### Six\n####### Seven\n#tag",
    "Title\n=====\n\nSub **title**\n---\ntext",
    "a\n\n---\n***\n_ _ _\n\n- - -\n\n--\n\n**",
    # Code blocks
    "```python\ndef f():\n\treturn '<b>'\n\n# done\n```\nafter",
    "~~~\n```\n~~~\n\n````md title\n```js\nx\n```\n````",
    "text\n```\nnever closed\n  - a",
    "  ```\n  a\n    b\n  ```",
    "```\n```",
    "    indented\n\n      more\n\ntext\n    not code",
    # Lists
    "- a\n- b\n  - c\n    - d\n- e",
    "1. a\n2. b\n   - c\n   - d\n3. e\n\nafter",
    "7) a\n8) b\n\n0. zero",
    "- a\n\n- b\n\n  second paragraph\n- c\nlazy",
    "- a\n* b\n+ c\n1. d",
    "Steps:\n1. one\n2. two\n\nIn\n1986. a year",
    "1. Run:\n   ```sh\n   make\n\n   make test\n   ```\n2. Done",
    "- a\n\t- tab\n\t\t- tabs\n-\tb",
    "-\n- a\n-\n  b",
    "1. a\n  - too shallow\n2. b",
    "- [ ] open\n- [x] **done**\n  - [X] inner\n- [y] no\n- [x](/link)\n\n[ ] no list",
    "- a\n---\n> b\n---",
    "- # heading\n- > quote\n- - twice",
    # Quotes
    "> a\n> b\nlazy\n\n> c\n>\n> > d\n\n>e",
    "> - a\n> - b\n>\n> ```\n> code\n> ```\n> # h",
    "> ```\n> cut\n\nafter",
    # Tables
    "| a | b | c | d |\n|---|:--|:-:|--:|\n| 1 | **2** | `3` | [4](/x) |",
    "a | b\n--- | ---\n1 | 2\n\nafter",
    "Intro **text**\n| a | b |\n|-|-|\n| 1 |\n| 1 | 2 | 3 |\n|| x |",
    "Intro\na | b\n:-: | -\n1 | 2",
    "| a |\n|---|\n| x \\| y |\n| `p \\| q` |\n# heading",
    "| only | header |\n|---|---|",
    "| a | b |\n|---|\n| not | a table |",
    "| just a pipe\nand text",
    "- item\n\n  | a | b |\n  |---|---|\n  | 1 | 2 |\n- next",
    "> | a |\n> |---|\n> | 1 |",
    "| a |\n|---|\n| 1 |\n- list",
]

WORDS = [
    "order",
    "late",
    "Été",
    "42",
    "3.5",
    "snake_case",
    "it's",
    "(aside)",
    "end.",
    "a&b",
    "x<y",
    "日本",
    "😀",
    "2 * 3",
]


def spans(random, free=("*", "**", "~~", "[")):
    """A few words and spans. No span holds another of its own kind."""

    def span():
        kind = random.choice([*free, "`", "url", *["word"] * 8])
        if kind == "word":
            return random.choice(WORDS)
        if kind == "`":
            return f"`{random.choice(['a*b', 'x_y', '<i>', '[z]'])}`"
        if kind == "url":
            return "https://example.com/a_b?c=1" if "[" in free else "here"
        inner = f"in {spans(random, [other for other in free if other != kind])} out"
        return f"[{inner}](/page/{random.randrange(9)})" if kind == "[" else f"{kind}{inner}{kind}"

    return " ".join(span() for _ in range(random.randint(1, 4)))


def block(random, depth):
    kind = random.choice(["text", "text", "heading", "code", "table", "rule", *(["list", "list", "quote"] * depth)[:3]])
    some = range(random.randint(1, 3))
    if kind == "text":
        return "\n".join(f"So {spans(random)}" for _ in some)
    if kind == "heading":
        return f"{'#' * random.randint(1, 6)} {spans(random)}"
    if kind == "code":
        return "\n".join([f"```{random.choice(['', 'js'])}", *(f"  {spans(random)}" for _ in some), "```"])
    if kind == "table":
        rows = [[spans(random) for _ in some] for _ in range(random.randint(1, 4))]
        rows.insert(1, [random.choice(["---", ":--", ":-:", "--:"]) for _ in some])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if kind == "rule":
        return "___"
    if kind == "quote":
        return "> " + answer(random, depth - 1).replace("\n", "\n> ")
    marker = random.choice(["- ", "* ", "1. ", "12) "])
    items = [
        f"{random.choice(['', '', '[ ] ', '[x] '])}Do {spans(random)}"
        + random.choice(["", f"\n\n{block(random, depth - 1)}"])
        for _ in some
    ]
    return "\n".join(marker + item.replace("\n", "\n" + " " * len(marker)) for item in items)


def answer(random, depth=2):
    return "\n\n".join(block(random, depth) for _ in range(random.randint(1, 4)))


SCRAPS = [
    *"*_~`[]()<>!\\|#&;:-+=\"'@.\t\r",
    *["\n", " ", "a"] * 6,
    *["\n\n", "**", "~~", "```", "    ", "- ", "1. ", "> ", "[ ] ", "](", "](/x)", "![", "|-|", "---", "&amp;", "&#35"],
    *["http://", "www.", "a.b", "a@b.c", "é", "😀", "\xa0", "\u2028", "javascript:", "7"],
    *["<br>", "<br /", "字", "：", "”", "[a]", "\n[a]: /x"],
]


def noise(random):
    return "".join(random.choices(SCRAPS, k=random.randint(1, 40)))


def cut(random, text):
    points = sorted(random.choices(range(len(text) + 1), k=random.randint(1, len(text) // 3 + 1)))
    return [text[start:end] for start, end in zip([0, *points], [*points, len(text)], strict=True)]
