# Code for the two schemas in tests/suite/spec_terraform.rs. Each line that their change hits says for which field.

terraform {
  backend "s3" {
    bucket = "never-read"
    key    = "app"
  }
}

provider "aws" {
  alias  = "west"
  region = "us-west-2"
  gone   = true # HIT gone
}

module "first" {
  source = "../modules/web"
  gone   = "a module's variable"
}

module "each" {
  source   = "../modules/web"
  for_each = toset(["a"])
}

data "aws_ami" "base" {
  name = "base"
}

resource "aws_instance" "web" {
  count = 0
  ami   = data.aws_ami.base.gone_id # HIT gone_id
  gone  = null                      # HIT gone
  etag  = "x"                       # HIT etag
  ips   = ["10.0.0.1"]
  tags  = { gone = "a tag" }
  rule = [{
    port = 22
    gone = "x" # HIT rule[].gone
  }]

  disk {
    kind = "fast"
    gone = 1 # HIT disk[].gone
  }
  disk { # HIT disk[].kind
    size = 1
  }
  dynamic "disk" {
    for_each = var.disks
    content {
      kind = disk.value.gone
      gone = 2 # HIT disk[].gone
    }
  }

  gone_block { # HIT gone_block
    name = "a"
  }
  dynamic "gone_block" { # HIT gone_block
    for_each = []
    content {}
  }

  logging {
    name = "a"
  }
  mount {}
  mount {} # HIT mount

  provisioner "local-exec" {
    command = "echo ${self.gone_dns}" # HIT gone_dns
  }

  lifecycle {
    ignore_changes = [
      ami,
      etag,
      logging,
      tags["gone"],
      gone,         # HIT gone
      disk[0].gone, # HIT disk[].gone
    ]
  }
}

resource "aws_instance" "keyed" {
  for_each = toset(["gone"])
  ami      = "ami-1"

  rule {
    gone = "x" # HIT rule[].gone
  }
  dynamic "mount" { # HIT mount
    for_each = aws_instance.web
    iterator = machine
    content {
      name = machine.value.gone_dns # HIT gone_dns
    }
  }
}

resource "aws_bucket" "each" {
  for_each = { for key, machine in aws_instance.keyed : key => machine }
  name     = each.value.gone_dns # HIT gone_dns

  lifecycle {
    ignore_changes = ["gone"] # HIT gone
  }
}

resource "aws_bucket" "overridden" {}

resource "aws_gone" "old" {} # HIT aws_gone
