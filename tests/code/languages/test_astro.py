SOURCE = """\
---
import Card from "./Card.astro";
interface Props { title: string }
/** Makes a heading. */
function heading(text: string) { return text + "---"; }
---
<!-- The list. -->
<h1 class="catalog">catalog {heading(title)}</h1>
{items.map((item) => <Card name={item}>catalog</Card>)}
<script>
  function toggle() {}
</script>
"""


def test_frontmatter_and_scripts_keep_their_lines(parse):
    page = parse("page.astro", SOURCE)
    assert {each.symbol: each.line for each in page.definitions} == {
        "Props": 3,
        "Props.title": 3,
        "heading": 5,
        "toggle": 11,
    }
    assert page["heading"].doc == "Makes a heading."
    assert page.imports == [("./Card.astro", "default", "Card")]


def test_markup_gives_only_its_expressions_and_components(parse):
    page = parse("page.astro", SOURCE)
    assert (page.lines("heading", "call"), page.lines("title", "ref"), page.lines("Card", "call")) == (
        [8],
        [8],
        [9],
    )
    assert page.roles("catalog") == page.roles("h1") == set()
    assert "The list." in page.comments


def test_strings_and_comments_in_an_expression_hold_no_names(parse):
    page = parse(
        "page.astro",
        "<A b={['it\\'s prose', `prose (${kept || 'prose'}) prose`, /* prose */ `prose\nprose`, last]} />",
    )
    assert (page.roles("prose"), page.roles("kept"), page.roles("last")) == (set(), {"ref"}, {"ref"})


def test_a_page_without_frontmatter(parse):
    assert parse("page.astro", "<p>function f() {}</p>\n---\nconst a = 1\n---\n").kinds == {}
