"""Text that would be markup, script or a formula if it were not kept as text."""

MODEL = "m"
SEGMENT = "=<i>zone"
LABELS = [
    "</script><script>window.hacked=1</script>",
    '<img src=x onerror="window.hacked=1">',
    "=1+1",
    '<a href="x">a</a>',
    "<!--<script>",
    "{{ 7*7 }} %{y} &lt;",
    "a`b` [c](d) <u>e</u>",
    "@SUM(A1)",
    "<r><t>x</t></r>",
    "__proto__",
    "it's *",
    "-1",
    "01",
    "1",
    "男装",
]
