SOURCE = """\
<template>
  <Row v-for="item in items" :key="item.id" class="catalog" @click="save">
    catalog {{ format(item, 'catalog') }}
  </Row>
</template>

<script>
export default { methods: { save() {} } };
</script>

<script setup lang="ts" generic="T extends Map<string, 订单>">
import Row from "./Row.vue";
// Shows a price.
const format = (item: T): string => String(item);
</script>

<style>.catalog { color: red }</style>
"""


def test_both_scripts_keep_their_lines(parse):
    component = parse("List.vue", SOURCE)
    assert {each.symbol: each.line for each in component.definitions} == {"methods.save": 8, "format": 14}
    assert component["format"].doc == "Shows a price."
    assert component.imports == [("./Row.vue", "default", "Row")]


def test_the_template_gives_only_its_expressions_and_components(parse):
    component = parse("List.vue", SOURCE)
    assert [component.lines(name, "call") for name in ("Row", "save", "format")] == [[2], [2], [3]]
    assert component.roles("items") == {"ref"}
    assert component.roles("catalog") == component.roles("color") == set()
