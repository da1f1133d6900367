table_name: classwatch_scorecard
description: One row per slice that is not provisional. A metric is blank where rows of several slices meet.
schema: classwatch
sql: |
  select
      fact.model_name,
      fact.model_version,
      case when fact.segment_name = '*' then '*' else fact.segment_name || ' = ' || fact.segment_value end as segment,
      fact.period,
      fact.period_end,
      fact.period_end = coalesce(models.headline_day, models.last_day) as is_headline,
      models.state,
      fact.weakest_class,
      fact.macro_f1,
      fact.micro_f1,
      fact.weighted_f1,
      fact.macro_f1_change,
      fact.weakest_f1,
      fact.label_coverage,
      fact.rows_evaluated
  from fct_scorecard as fact
  inner join dim_models as models on fact.model_name = models.model_name
  where not fact.is_provisional
main_dttm_col: period_end
columns:
- {column_name: model_name, type: TEXT, verbose_name: Model}
- {column_name: model_version, type: TEXT, verbose_name: Version}
- {column_name: segment, type: TEXT, verbose_name: Segment}
- {column_name: period, type: TEXT, verbose_name: Period}
- {column_name: state, type: TEXT, verbose_name: State}
- {column_name: weakest_class, type: TEXT, verbose_name: Weakest class}
- {column_name: period_end, type: DATE, verbose_name: Period end, is_dttm: true}
- {column_name: is_headline, type: BOOLEAN}
- {column_name: macro_f1, type: DOUBLE PRECISION}
- {column_name: micro_f1, type: DOUBLE PRECISION}
- {column_name: weighted_f1, type: DOUBLE PRECISION}
- {column_name: macro_f1_change, type: DOUBLE PRECISION}
- {column_name: weakest_f1, type: DOUBLE PRECISION}
- {column_name: label_coverage, type: DOUBLE PRECISION}
- {column_name: rows_evaluated, type: DOUBLE PRECISION}
metrics:
- {metric_name: the_macro_f1, verbose_name: Macro F1, expression: case when count(*) = 1 then max(macro_f1) end}
- {metric_name: the_micro_f1, verbose_name: Micro F1, expression: case when count(*) = 1 then max(micro_f1) end}
- {metric_name: the_weighted_f1, verbose_name: Weighted F1, expression: case when count(*) = 1 then max(weighted_f1) end}
- {metric_name: the_macro_f1_change, verbose_name: Macro F1 on the week, expression: case when count(*) = 1 then max(macro_f1_change)
    end}
- {metric_name: the_weakest_f1, verbose_name: Its F1, expression: case when count(*) = 1 then max(weakest_f1) end}
- {metric_name: the_label_coverage, verbose_name: Labelled, expression: case when count(*) = 1 then max(label_coverage)
    end}
- {metric_name: the_rows_evaluated, verbose_name: Rows scored, expression: case when count(*) = 1 then max(rows_evaluated)
    end}
uuid: 02c40123-f2ad-5947-b4ee-10492d77f630
database_uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
