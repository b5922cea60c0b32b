# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_fleetdrift_global_optspecs
    string join \n config= no-config log-format= h/help V/version
end

function __fish_fleetdrift_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_fleetdrift_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_fleetdrift_using_subcommand
    set -l cmd (__fish_fleetdrift_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -s V -l version -d 'Print version'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "demo" -d 'Run the daemon on a built-in example estate, with no cloud account'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "check" -d 'Scan once, and print the report'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "preview" -d 'Show which machines a plan, a template or a change to manifests would destroy, replace, roll or restart'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "serve" -d 'Scan at start and on a schedule, and serve metrics and reports'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "report" -d 'Print the stored report, now or as it was'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "inventory" -d 'List every instance with its type, template version and image, and the image\'s age'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "history" -d 'Show one resource\'s changes and findings over time'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "show" -d 'Show one resource\'s stored fields, now or as they were'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "changes" -d 'Show what changed in the live estate between two times'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "ignore" -d 'Print ignore rules for the current findings'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "versions" -d 'Show a launch template\'s versions and who runs each, or the diff of two'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "validate" -d 'Read declarations with no cloud, and report mistakes with file and line'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "doctor" -d 'Try each source and scope, and name each missing permission and what scans lose without it'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "backup" -d 'Copy the database, also while the daemon runs'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "spec" -d 'Diff versions of a resource specification, and find the declarations that a change touches'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "generate" -d 'Print completions, the man page, a JSON Schema or the API\'s description'
complete -c fleetdrift -n "__fish_fleetdrift_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l listen -d 'Serve on this address and port; unless it is loopback, set FLEETDRIFT_TOKEN to open the pages and the API [default: 127.0.0.1:9753]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l schedule -d 'How often to scan: a duration such as 30s, or a cron expression of five or six fields, in UTC [default: 5m]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l spec-schedule -d 'How often to ask each --spec URL for a new version [default: 6h]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l format -d 'The format to print the report in' -r -f -a "text\t''
json\t''
markdown\t''
html\t''
sarif\t''
junit\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l fail-on -d 'Exit with status 1 on any of these: kinds of finding, replacement, unverified, or none [default: drift,missing,unbound,outdated,cannot_launch,old_image; for spec impact, spec_change; for demo, none]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l once -d 'Print the report and exit'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l all -d 'List everything that the text and Markdown reports would only count'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand demo" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l db -d 'Also store the scan in this database, so that later runs know since when each finding is open' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l stack -d 'Compare this CloudFormation or ROS stack with the file TEMPLATE, or else with its deployed template. Without TEMPLATE, NAME can be a pattern such as web-*; repeatable' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l spec -d 'Take update rules from this specification: a file, folder or URL. Repeat it, oldest first, to get a spec_change finding for what changed from the first version to the last [default: the built-in rules]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l max-image-age -d 'Raise an old_image finding for each instance whose image is older than this, such as 90d' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l region -d 'Scan this region, or `all` for every enabled one; repeatable [default: the regions that the declarations name, else the profile\'s region]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l profile -d 'The AWS profile to use, or the Alibaba Cloud one if only that is scanned' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l live -d 'Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l shard -d 'Split the accounts and regions into N parts, and scan only part I, counting from 0' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l format -d 'The format to print the report in' -r -f -a "text\t''
json\t''
markdown\t''
html\t''
sarif\t''
junit\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l fail-on -d 'Exit with status 1 on any of these: kinds of finding, replacement, unverified, or none [default: drift,missing,unbound,outdated,cannot_launch,old_image; for spec impact, spec_change; for demo, none]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l kind -d 'Only these kinds of finding or of resource, such as drift,instance' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l replacement -d 'Only findings with this need of replacement: required, by_tool, possible or none, separated by commas' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l account -d 'Only this account; here and in the names below, * stands for any text' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l source -d 'Only what this source declares, and the members of its groups and fleets' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l owner -d 'Only this group or fleet, with its members and launch templates; or only this stack or source' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l tag -d 'Only the resources that have this tag, or are declared with it' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l deep -d 'Read user data and protection from every instance, a call each, and take nothing as proved by CloudTrail. There is then no deadline'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l all -d 'List everything that the text and Markdown reports would only count'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l show-user-data -d 'Print a diff of user data that differs, including any secrets in it'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand check" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l base -d 'The manifests as they were, or the templates of stacks whose deployed ones cannot be read; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l stack -d 'Preview the file TEMPLATE as the next template of this CloudFormation or ROS stack; repeatable' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l spec -d 'Take update rules from this specification: a file, folder or URL [default: the built-in rules]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l region -d 'Scan this region, or `all` for every enabled one; repeatable [default: the regions that the declarations name, else the profile\'s region]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l profile -d 'The AWS profile to use, or the Alibaba Cloud one if only that is scanned' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l live -d 'Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l shard -d 'Split the accounts and regions into N parts, and scan only part I, counting from 0' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l format -d 'The format to print the preview in' -r -f -a "text\t''
json\t''
markdown\t''
sarif\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l fail-on -d 'Exit with status 1 on any of these effects: destroy, replace, may_replace, roll, leave_outdated, restart, update, create, no_effect; or none' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l deep -d 'Read termination protection and user data, which take an API call each, with no limit on calls'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l all -d 'List everything that the text and Markdown previews would only count'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand preview" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l listen -d 'Serve on this address and port; unless it is loopback, set FLEETDRIFT_TOKEN to open the pages and the API [default: 127.0.0.1:9753]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l schedule -d 'How often to scan: a duration such as 30s, or a cron expression of five or six fields, in UTC [default: 5m]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l spec-schedule -d 'How often to ask each --spec URL for a new version [default: 6h]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l stack -d 'Compare this CloudFormation or ROS stack with the file TEMPLATE, or else with its deployed template. Without TEMPLATE, NAME can be a pattern such as web-*; repeatable' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l spec -d 'Take update rules from this specification: a file, folder or URL. Repeat it, oldest first, to get a spec_change finding for what changed from the first version to the last [default: the built-in rules]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l max-image-age -d 'Raise an old_image finding for each instance whose image is older than this, such as 90d' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l region -d 'Scan this region, or `all` for every enabled one; repeatable [default: the regions that the declarations name, else the profile\'s region]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l profile -d 'The AWS profile to use, or the Alibaba Cloud one if only that is scanned' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l live -d 'Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l shard -d 'Split the accounts and regions into N parts, and scan only part I, counting from 0' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l deep -d 'Read user data and protection from every instance, a call each, and take nothing as proved by CloudTrail. There is then no deadline'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand serve" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l at -d 'Print the report as it was at this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l format -d 'The format to print the report in' -r -f -a "text\t''
json\t''
markdown\t''
html\t''
sarif\t''
junit\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l fail-on -d 'Exit with status 1 on any of these: kinds of finding, replacement, unverified, or none [default: drift,missing,unbound,outdated,cannot_launch,old_image; for spec impact, spec_change; for demo, none]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l kind -d 'Only these kinds of finding or of resource, such as drift,instance' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l replacement -d 'Only findings with this need of replacement: required, by_tool, possible or none, separated by commas' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l account -d 'Only this account; here and in the names below, * stands for any text' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l source -d 'Only what this source declares, and the members of its groups and fleets' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l owner -d 'Only this group or fleet, with its members and launch templates; or only this stack or source' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l tag -d 'Only the resources that have this tag, or are declared with it' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l region -d 'Only this region' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l all -d 'List everything that the text and Markdown reports would only count'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand report" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l db -d 'List the last scan that this database holds, and read no cloud' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l at -d 'List what the database held at this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''
csv\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l stack -d 'Compare this CloudFormation or ROS stack with the file TEMPLATE, or else with its deployed template. Without TEMPLATE, NAME can be a pattern such as web-*; repeatable' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l spec -d 'Take update rules from this specification: a file, folder or URL. Repeat it, oldest first, to get a spec_change finding for what changed from the first version to the last [default: the built-in rules]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l max-image-age -d 'Raise an old_image finding for each instance whose image is older than this, such as 90d' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l region -d 'Scan this region, or `all` for every enabled one; repeatable [default: the regions that the declarations name, else the profile\'s region]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l profile -d 'The AWS profile to use, or the Alibaba Cloud one if only that is scanned' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l live -d 'Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l shard -d 'Split the accounts and regions into N parts, and scan only part I, counting from 0' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l kind -d 'Only these kinds of finding or of resource, such as drift,instance' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l replacement -d 'Only findings with this need of replacement: required, by_tool, possible or none, separated by commas' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l account -d 'Only this account; here and in the names below, * stands for any text' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l source -d 'Only what this source declares, and the members of its groups and fleets' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l owner -d 'Only this group or fleet, with its members and launch templates; or only this stack or source' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l tag -d 'Only the resources that have this tag, or are declared with it' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l image -d 'Only instances that run the image with this id or name' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l older-than -d 'Only instances whose image is older than this, such as 90d' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l type -d 'Only instances of this type, such as m5.*' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l template -d 'Only instances that were launched from the template with this name or id, or from this version of it' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l deep -d 'Read user data and protection from every instance, a call each, and take nothing as proved by CloudTrail. There is then no deadline'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand inventory" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand history" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand history" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand history" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand history" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand history" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand history" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand show" -l at -d 'Show it as it was at this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand show" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand show" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand show" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand show" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand show" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand show" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l from -d 'Show changes since this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l to -d 'Show changes up to this time; a date includes its day [default: now]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l kind -d 'Only these kinds of finding or of resource, such as drift,instance' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l replacement -d 'Only findings with this need of replacement: required, by_tool, possible or none, separated by commas' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l account -d 'Only this account; here and in the names below, * stands for any text' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l source -d 'Only what this source declares, and the members of its groups and fleets' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l owner -d 'Only this group or fleet, with its members and launch templates; or only this stack or source' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l tag -d 'Only the resources that have this tag, or are declared with it' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l region -d 'Only this region' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand changes" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l db -d 'Take the findings from this database [default: scan now, as check does]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l reason -d 'The reason to write in each rule, which reports show beside what it silences' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l until -d 'The last day on which the rules hold, such as 2027-06-30' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l stack -d 'Compare this CloudFormation or ROS stack with the file TEMPLATE, or else with its deployed template. Without TEMPLATE, NAME can be a pattern such as web-*; repeatable' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l spec -d 'Take update rules from this specification: a file, folder or URL. Repeat it, oldest first, to get a spec_change finding for what changed from the first version to the last [default: the built-in rules]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l max-image-age -d 'Raise an old_image finding for each instance whose image is older than this, such as 90d' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l region -d 'Scan this region, or `all` for every enabled one; repeatable [default: the regions that the declarations name, else the profile\'s region]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l profile -d 'The AWS profile to use, or the Alibaba Cloud one if only that is scanned' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l live -d 'Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l shard -d 'Split the accounts and regions into N parts, and scan only part I, counting from 0' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l kind -d 'Only these kinds of finding or of resource, such as drift,instance' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l replacement -d 'Only findings with this need of replacement: required, by_tool, possible or none, separated by commas' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l account -d 'Only this account; here and in the names below, * stands for any text' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l source -d 'Only what this source declares, and the members of its groups and fleets' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l owner -d 'Only this group or fleet, with its members and launch templates; or only this stack or source' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l tag -d 'Only the resources that have this tag, or are declared with it' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l deep -d 'Read user data and protection from every instance, a call each, and take nothing as proved by CloudTrail. There is then no deadline'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand ignore" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l db -d 'Also show the deleted versions that this database remembers' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l region -d 'Scan this region, or `all` for every enabled one; repeatable [default: the regions that the declarations name, else the profile\'s region]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l profile -d 'The AWS profile to use, or the Alibaba Cloud one if only that is scanned' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l live -d 'Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l shard -d 'Split the accounts and regions into N parts, and scan only part I, counting from 0' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l show-user-data -d 'Print a diff of user data that differs, including any secrets in it'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand versions" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand validate" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand validate" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand validate" -l spec -d 'Also check the declarations against this specification: a file, folder or URL; repeatable' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand validate" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand validate" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand validate" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand validate" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l stack -d 'Compare this CloudFormation or ROS stack with the file TEMPLATE, or else with its deployed template. Without TEMPLATE, NAME can be a pattern such as web-*; repeatable' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l spec -d 'Take update rules from this specification: a file, folder or URL. Repeat it, oldest first, to get a spec_change finding for what changed from the first version to the last [default: the built-in rules]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l max-image-age -d 'Raise an old_image finding for each instance whose image is older than this, such as 90d' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l region -d 'Scan this region, or `all` for every enabled one; repeatable [default: the regions that the declarations name, else the profile\'s region]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l profile -d 'The AWS profile to use, or the Alibaba Cloud one if only that is scanned' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l live -d 'Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l shard -d 'Split the accounts and regions into N parts, and scan only part I, counting from 0' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l deep -d 'Read user data and protection from every instance, a call each, and take nothing as proved by CloudTrail. There is then no deadline'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand backup" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand backup" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand backup" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand backup" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand backup" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -f -a "diff" -d 'Show what changed between two versions; exits 1 if anything did'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -f -a "log" -d 'Show each version that changed a type, against the version before it'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -f -a "impact" -d 'Show the changes that touch your declarations, with no cloud; exits 1 if any do'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -f -a "accept" -d 'Accept the newest stored version of a --spec URL as the baseline, which resolves its spec_change findings'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -f -a "rules" -d 'Print a specification\'s update rules, in the form of the rules that are built in'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and not __fish_seen_subcommand_from diff log impact accept rules help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from diff" -l type -d 'Only this type, such as AWS::EC2::Instance or aws_instance, or a CRD\'s kind' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from diff" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''
markdown\t''
html\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from diff" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from diff" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from diff" -l breaking -d 'Only the breaking changes; exits 1 only if there are any'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from diff" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from diff" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from log" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from log" -l format -d 'The format to print in' -r -f -a "text\t''
json\t''
markdown\t''
html\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from log" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from log" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from log" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -l exclude -d 'Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config\'s' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -l format -d 'The format to print the report in' -r -f -a "text\t''
json\t''
markdown\t''
html\t''
sarif\t''
junit\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -l fail-on -d 'Exit with status 1 on any of these: kinds of finding, replacement, unverified, or none [default: drift,missing,unbound,outdated,cannot_launch,old_image; for spec impact, spec_change; for demo, none]' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -l all -d 'List everything that the text and Markdown reports would only count'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from impact" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from accept" -l db -d 'The database of scans [default: fleetdrift.db]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from accept" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from accept" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from accept" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from accept" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from rules" -l name -d 'The name by which findings will cite these rules' -r
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from rules" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from rules" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from rules" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from rules" -s h -l help -d 'Print help'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from help" -f -a "diff" -d 'Show what changed between two versions; exits 1 if anything did'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from help" -f -a "log" -d 'Show each version that changed a type, against the version before it'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from help" -f -a "impact" -d 'Show the changes that touch your declarations, with no cloud; exits 1 if any do'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from help" -f -a "accept" -d 'Accept the newest stored version of a --spec URL as the baseline, which resolves its spec_change findings'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from help" -f -a "rules" -d 'Print a specification\'s update rules, in the form of the rules that are built in'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand spec; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand generate" -l config -d 'Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it [default: ./fleetdrift.toml, if it is there]' -r -F
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand generate" -l log-format -d 'The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail' -r -f -a "text\t''
json\t''"
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand generate" -l no-config -d 'Read no config file'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand generate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "demo" -d 'Run the daemon on a built-in example estate, with no cloud account'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "check" -d 'Scan once, and print the report'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "preview" -d 'Show which machines a plan, a template or a change to manifests would destroy, replace, roll or restart'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "serve" -d 'Scan at start and on a schedule, and serve metrics and reports'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "report" -d 'Print the stored report, now or as it was'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "inventory" -d 'List every instance with its type, template version and image, and the image\'s age'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "history" -d 'Show one resource\'s changes and findings over time'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "show" -d 'Show one resource\'s stored fields, now or as they were'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "changes" -d 'Show what changed in the live estate between two times'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "ignore" -d 'Print ignore rules for the current findings'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "versions" -d 'Show a launch template\'s versions and who runs each, or the diff of two'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "validate" -d 'Read declarations with no cloud, and report mistakes with file and line'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "doctor" -d 'Try each source and scope, and name each missing permission and what scans lose without it'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "backup" -d 'Copy the database, also while the daemon runs'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "spec" -d 'Diff versions of a resource specification, and find the declarations that a change touches'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "generate" -d 'Print completions, the man page, a JSON Schema or the API\'s description'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and not __fish_seen_subcommand_from demo check preview serve report inventory history show changes ignore versions validate doctor backup spec generate help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and __fish_seen_subcommand_from spec" -f -a "diff" -d 'Show what changed between two versions; exits 1 if anything did'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and __fish_seen_subcommand_from spec" -f -a "log" -d 'Show each version that changed a type, against the version before it'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and __fish_seen_subcommand_from spec" -f -a "impact" -d 'Show the changes that touch your declarations, with no cloud; exits 1 if any do'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and __fish_seen_subcommand_from spec" -f -a "accept" -d 'Accept the newest stored version of a --spec URL as the baseline, which resolves its spec_change findings'
complete -c fleetdrift -n "__fish_fleetdrift_using_subcommand help; and __fish_seen_subcommand_from spec" -f -a "rules" -d 'Print a specification\'s update rules, in the form of the rules that are built in'
