# Each default_ model stands in for the lookup of that name, whose columns are in kernel/_inputs.yml or staging/_logs.yml.
models:
  - {name: default_log_rows, description: "The user's predictions, named, typed and judged."}
  - {name: package_log_days, description: "One row per model and day in the source now, with a fingerprint of its cells."}
  - {name: default_changed_days, description: The days whose cells differ from those of the last whole build.}
  - {name: package_days, description: "One row per model and day that this build or an earlier one has counted."}
  - {name: package_labels, description: "The changed days' labels as written, each with its class."}
  - {name: package_slices, description: "The changed days' versions and segment values, each with its series' names."}
  - {name: package_built_days, description: One row per model and day that the marts are known to hold.}
