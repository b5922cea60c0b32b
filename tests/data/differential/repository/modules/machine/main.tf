# An instance and its data volumes.

variable "name" {}
variable "type" {}
variable "subnet" {}
variable "groups" {}
variable "tags" { default = {} }
variable "root_size" { default = 30 }

variable "volumes" {
  description = "Sizes, by the last letter of the device"
  type        = map(number)
}

resource "aws_instance" "this" {
  ami                     = "ami-1e749f67"
  instance_type           = var.type
  subnet_id               = var.subnet.id
  vpc_security_group_ids  = var.groups
  iam_instance_profile    = "machine"
  disable_api_termination = false
  user_data               = templatefile("${path.module}/boot.sh.tftpl", { name = var.name, volumes = var.volumes })
  tags                    = merge(var.tags, { Name = var.name, LastPatched = "never" })

  root_block_device {
    volume_size = var.root_size
    volume_type = "gp2"
  }
  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = 2
  }
  lifecycle {
    ignore_changes = [ami, tags["LastPatched"]]
  }
}

resource "aws_ec2_instance_state" "this" {
  instance_id = aws_instance.this.id
  state       = "running"
}

resource "aws_ebs_volume" "data" {
  for_each          = var.volumes
  availability_zone = var.subnet.availability_zone
  size              = each.value
  type              = "gp2"
  tags              = { Name = "${var.name}-${each.key}" }
}

resource "aws_volume_attachment" "data" {
  for_each    = var.volumes
  device_name = "/dev/sd${each.key}"
  volume_id   = aws_ebs_volume.data[each.key].id
  instance_id = aws_instance.this.id
}

output "id" {
  value = aws_instance.this.id
}
