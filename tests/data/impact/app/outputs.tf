locals {
  machine = one(aws_instance.web)
  name    = aws_instance.web[0].gone_dns # HIT gone_dns
}

output "all" {
  value = [
    aws_instance.web[*].gone_dns,              # HIT gone_dns
    aws_instance.web.*.gone,                   # HIT gone
    aws_instance.web[var.n].disk[0].gone_id,   # HIT disk.gone_id
    aws_instance.web[0].gone_block[*].name,    # HIT gone_block
    aws_instance.web[0].ips[0],                # HIT ips
    aws_instance.web[0].logging.name,          # HIT logging
    aws_instance.keyed["gone"]["gone_dns"],    # HIT gone_dns
    values(aws_instance.keyed)[*].gone,        # HIT gone
    lookup(aws_bucket.overridden, "gone", ""), # HIT gone
    local.machine.gone_dns,                    # HIT gone_dns
    module.first.bucket.gone,                  # HIT gone
    module.each["a"].bucket.gone,              # HIT gone
    aws_gone.old.name,                         # HIT aws_gone
    [for machine in aws_instance.web :
      machine.gone_dns # HIT gone_dns
    ],
    <<-TEXT
      aws_instance.web.gone is only text
      ${aws_instance.web[0].gone} HIT gone
    TEXT
    ,
    local.name,
    aws_instance.keyed["gone"].ami,
    aws_instance.keyed.gone.ami,
    aws_instance.web[0].etag,
    aws_instance.web[0].zone,
    aws_instance.web[0].tags.gone,
    join(",", aws_instance.web[0].ips),
    [for aws_bucket in var.others : aws_bucket.overridden.gone],
  ]
}
