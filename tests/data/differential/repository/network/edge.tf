# A gateway and a proxy, written in the less common ways.

resource "aws_default_security_group" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_ec2_managed_prefix_list" "partners" {
  name           = "partners"
  address_family = "IPv4"
  max_entries    = 5
}

resource "aws_security_group" "edge" {
  name_prefix = "edge-"
  vpc_id      = aws_vpc.main.id
  egress      = []

  ingress {
    protocol         = "6"
    from_port        = 443
    to_port          = 443
    ipv6_cidr_blocks = ["2001:db8::/32"]
    prefix_list_ids  = [aws_ec2_managed_prefix_list.partners.id]
    security_groups  = [aws_security_group.shared.id]
  }
}

resource "aws_security_group_rule" "peers" {
  security_group_id = aws_security_group.shared.id
  type              = "ingress"
  protocol          = "all"
  from_port         = 0
  to_port           = 0
  self              = true
}

resource "aws_network_interface" "gateway" {
  subnet_id         = aws_subnet.private[1].id
  private_ips       = [cidrhost(aws_subnet.private[1].cidr_block, 10)]
  security_groups   = [aws_security_group.edge.id]
  source_dest_check = false
}

resource "aws_eip" "gateway" {
  domain            = "vpc"
  network_interface = aws_network_interface.gateway.id
}

resource "aws_instance" "proxy" {
  ami              = "ami-1e749f67"
  instance_type    = "c5.large"
  subnet_id        = aws_subnet.private[1].id
  user_data_base64 = filebase64("${path.module}/bastion.sh")
  tags             = { Name = "proxy" }

  root_block_device {
    volume_size = 20
    tags        = { Name = "proxy-root" }
  }
}

resource "aws_network_interface_sg_attachment" "proxy" {
  network_interface_id = aws_instance.proxy.primary_network_interface_id
  security_group_id    = aws_security_group.edge.id
}
