SOURCE = """\
<script context="module">
  export async function load() {}
</script>

<script lang="ts">
  import Row from "./Row.svelte";
  export let items: string[];
  $: total = items.length;
  function save() {}
</script>

{#each items as item}
  <Row on:click={save} class="catalog">catalog {format(item)}</Row>
{/each}
"""


def test_both_scripts_keep_their_lines(parse):
    component = parse("List.svelte", SOURCE)
    lines = {each.symbol: each.line for each in component.definitions}
    assert lines == {"load": 2, "items": 7, "total": 8, "save": 9}
    assert component.imports == [("./Row.svelte", "default", "Row")]


def test_markup_gives_only_its_expressions_and_components(parse):
    component = parse("List.svelte", SOURCE)
    assert all(component.lines(name, "call") == [13] for name in ("Row", "save", "format"))
    assert component.lines("items", "ref") == [8, 12]
    assert component.roles("catalog") == component.roles("each") == set()
