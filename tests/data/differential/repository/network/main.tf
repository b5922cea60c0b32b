# The network, a bastion, and a security group whose rules are all standalone. The state is local.

provider "aws" {
  region                  = "ap-southeast-2"
  skip_metadata_api_check = true
  max_retries             = 4

  default_tags {
    tags = { ManagedBy = "terraform", Root = "network" }
  }
}

locals {
  network = "10.40.0.0/16"
  zones   = ["a", "b"]
  offices = { berlin = "192.0.2.0/24", lima = "198.51.100.0/24", osaka = "203.0.113.0/24" }
}

resource "aws_vpc" "main" {
  cidr_block = local.network
  tags       = { Name = "main" }
}

resource "aws_subnet" "private" {
  count             = length(local.zones)
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(local.network, 8, count.index)
  availability_zone = "ap-southeast-2${local.zones[count.index]}"
  tags              = { Name = "private-${local.zones[count.index]}" }
}

resource "aws_iam_instance_profile" "all" {
  for_each = toset(["machine", "admin"])
  name     = each.key
}

resource "aws_security_group" "shared" {
  name        = "shared"
  description = "What every machine allows"
  vpc_id      = aws_vpc.main.id
  tags        = { Name = "shared" }
}

resource "aws_vpc_security_group_ingress_rule" "ssh" {
  for_each          = local.offices
  security_group_id = aws_security_group.shared.id
  description       = "SSH from ${title(each.key)}"
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv4         = each.value
}

resource "aws_vpc_security_group_ingress_rule" "ping" {
  security_group_id = aws_security_group.shared.id
  ip_protocol       = "icmp"
  from_port         = 8
  to_port           = -1
  cidr_ipv4         = local.network
}

resource "aws_vpc_security_group_egress_rule" "https" {
  security_group_id = aws_security_group.shared.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv6         = "::/0"
}

resource "aws_vpc_security_group_egress_rule" "all" {
  security_group_id = aws_security_group.shared.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

resource "aws_security_group_rule" "gossip" {
  for_each          = toset(["tcp", "udp"])
  security_group_id = aws_security_group.shared.id
  type              = "ingress"
  protocol          = each.key
  from_port         = 8300
  to_port           = 8302
  cidr_blocks       = [local.network]
}

resource "aws_instance" "bastion" {
  ami                    = "ami-1e749f67"
  instance_type          = "m5.large"
  subnet_id              = aws_subnet.private[0].id
  vpc_security_group_ids = [aws_security_group.shared.id]
  iam_instance_profile   = aws_iam_instance_profile.all["machine"].name
  user_data              = file("${path.module}/bastion.sh")
  tags                   = { Name = "bastion" }
}

resource "aws_ec2_instance_state" "bastion" {
  instance_id = aws_instance.bastion.id
  state       = "running"
}

resource "aws_eip" "bastion" {
  domain   = "vpc"
  instance = aws_instance.bastion.id
  tags     = { Name = "bastion" }
}
