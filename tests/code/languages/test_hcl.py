import pytest

SOURCE = """\
# Serves the shop.
resource "aws_instance" "web" {
  ami  = lookup(var.images, "catalog")
  tags = { Name = "${local.prefix}-catalog" }

  lifecycle {
    create_before_destroy = true
  }
}

variable "images" {}

locals {
  prefix = "shop"
}

module "network" {
  source = "./network"
}
"""


@pytest.fixture
def hcl(parse):
    return parse("main.tf", SOURCE)


def test_definitions(hcl):
    assert hcl.kinds == {
        "resource.aws_instance.web": "type",
        "resource.aws_instance.web.ami": "field",
        "resource.aws_instance.web.tags": "field",
        "resource.aws_instance.web.lifecycle": "type",
        "resource.aws_instance.web.lifecycle.create_before_destroy": "field",
        "variable.images": "type",
        "locals": "type",
        "locals.prefix": "field",
        "module.network": "type",
        "module.network.source": "field",
    }


def test_a_block(hcl):
    web = hcl["resource.aws_instance.web"]
    assert (web.name, web.signature, web.doc) == ("web", 'resource "aws_instance" "web"', "Serves the shop.")
    assert (web.line, web.end_line) == (2, 9)


def test_roles_and_imports(hcl):
    assert hcl.roles("images") == hcl.roles("prefix") == {"def", "ref"}
    assert (hcl.roles("aws_instance"), hcl.roles("lookup"), hcl.roles("catalog")) == (
        {"ref"},
        {"call"},
        set(),
    )
    assert hcl.imports == [("./network", None, None)]


def test_a_file_of_values(parse):
    assert parse("prod.tfvars", 'region = "eu"\n').kinds == {"region": "variable"}
