# An Auto Scaling group, with its launch template and its security group.

variable "name" {}
variable "ports" { type = list(number) }
variable "type" {}
variable "max_size" {}
variable "vpc" {}
variable "subnets" {}
variable "tags" { type = map(string) }

resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = var.vpc
  tags   = var.tags

  dynamic "ingress" {
    for_each = var.ports
    iterator = port
    content {
      description = "Port ${port.value} of ${var.name}"
      protocol    = "tcp"
      from_port   = port.value
      to_port     = port.value
      cidr_blocks = ["10.0.0.0/8"]
    }
  }
}

resource "aws_launch_template" "this" {
  name                   = var.name
  image_id               = "ami-1e749f67"
  instance_type          = var.type
  vpc_security_group_ids = [aws_security_group.this.id]
  user_data              = base64encode("#!/bin/sh\nserve ${var.name} ${join(" ", var.ports)}\n")
}

resource "aws_lb_target_group" "this" {
  name     = var.name
  vpc_id   = var.vpc
  protocol = "TCP"
  port     = var.ports[0]
}

resource "aws_autoscaling_group" "this" {
  name                      = var.name
  min_size                  = 1
  max_size                  = var.max_size
  desired_capacity          = 1
  vpc_zone_identifier       = var.subnets
  target_group_arns         = [aws_lb_target_group.this.arn]
  health_check_type         = "EC2"
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.this.id
    version = "$Default"
  }
  dynamic "tag" {
    for_each = merge(var.tags, { Name = var.name })
    content {
      key                 = tag.key
      value               = tag.value
      propagate_at_launch = true
    }
  }
  lifecycle {
    ignore_changes = [desired_capacity]
  }
}

output "security_group" {
  value = aws_security_group.this.id
}
