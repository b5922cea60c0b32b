# Services on Auto Scaling groups. The states are in S3, in the workspaces prod and staging.

terraform {
  backend "s3" {
    bucket                  = "differential-states"
    key                     = "app/terraform.tfstate"
    region                  = "us-east-1"
    use_path_style          = true
    skip_metadata_api_check = true
  }
}

provider "aws" {
  region                  = "ap-southeast-2"
  skip_metadata_api_check = true
  max_retries             = 4

  # There are no default tags, because moto copies a launch template's own tags into its data.
  ignore_tags {
    key_prefixes = ["cost:"]
  }
}

locals {
  tags     = { ManagedBy = "terraform", Stage = terraform.workspace }
  is_prod  = terraform.workspace == "prod"
  services = { web = [80, 443], api = [8443] }
}

data "aws_subnet" "private" {
  for_each = toset(["a", "b"])
  tags     = { Name = "private-${each.key}" }
}

data "aws_security_group" "shared" {
  name = "shared"
}

module "service" {
  source   = "../modules/service"
  for_each = local.services

  name     = "${each.key}-${terraform.workspace}"
  ports    = each.value
  type     = local.is_prod ? "m5.xlarge" : "m5.large"
  max_size = local.is_prod ? 8 : 2
  vpc      = data.aws_subnet.private["a"].vpc_id
  subnets  = [for subnet in data.aws_subnet.private : subnet.id]
  tags     = local.tags
}

# A rule on a group that another root declares.
resource "aws_vpc_security_group_ingress_rule" "metrics" {
  security_group_id            = data.aws_security_group.shared.id
  ip_protocol                  = "tcp"
  from_port                    = local.is_prod ? 9100 : 9101
  to_port                      = local.is_prod ? 9100 : 9101
  referenced_security_group_id = module.service["api"].security_group
}
