names = ["b", "a"]
tags  = merge({ a = 1, a = 2 }, { for index, name in names : name => index... if name != "" })
boot  = <<-END
  %{ for name in toset(names) ~}
  ${format("%-5s|%03d", name, length(name) * 2)} $${x}
  %{ endfor ~}
  END

variable "disks" {
  type    = list(object({ size = optional(number, 8), path = any }))
  default = [{ path = try(tags.c[0], open.value, null) }, { path = true ? 1 : "a" }]
}
