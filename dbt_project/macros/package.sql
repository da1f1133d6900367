{# dbt asks a package's own macro first. So its tables have a schema of their own, whatever the project's rule. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ var('classwatch_schema', target.schema ~ '_classwatch') if is_package() else target.schema }}
{%- endmacro %}

{% macro segment_slots() %}
    {% set slots = {} %}
    {% set segments = var('classwatch_segments', []) %}
    {% for name in ([segments] if segments is string else segments) %}
        {% do slots.update({'segment_' ~ loop.index: name}) %}
    {% endfor %}
    {{ return(slots) }}
{% endmacro %}

{% macro quoted(text) -%}
    '{{ text | string | replace("'", "''") }}'
{%- endmacro %}

{# The user's columns by their lower-case names, once the required ones are known to be there. #}
{% macro prediction_columns(relation) %}
    {% set columns = {} %}
    {% if execute %}
        {% if not relation %}
            {{ exceptions.raise_compiler_error("Set the variable classwatch_predictions to your model of predictions.") }}
        {% endif %}
        {% for column in adapter.get_column_schema_from_query(get_empty_subquery_sql('select * from ' ~ relation)) %}
            {% do columns.update({column.column | lower: column}) %}
        {% endfor %}
        {% for name in ['predicted_at', 'predicted_label', 'true_label'] + segment_slots().values() | list %}
            {% if name | lower not in columns %}
                {{ exceptions.raise_compiler_error(
                    relation ~ " has no column '" ~ name ~ "'. Its columns are " ~ columns | join(', ') ~ "."
                ) }}
            {% endif %}
        {% endfor %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}

{% macro no_rows(types) -%}
    select {% for name, type in types.items() %}cast(null as {{ type }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    where false
{%- endmacro %}

{# A table as the last build left it, under the name `built`. A ref would make a cycle. #}
{% macro as_last_built(name, types) -%}
    {% set relation = adapter.get_relation(this.database, this.schema, name) if execute %}
    {{ relation or '(' ~ no_rows(types) ~ ')' }} as built
{%- endmacro %}

{% macro built_days() -%}
    {{ as_last_built('package_built_days', {
        'model_name': 'text', 'day': 'date', 'fingerprint': 'text',
        'rows_read': 'bigint', 'rows_duplicate': 'bigint', 'rows_rejected': 'bigint',
    }) }}
{%- endmacro %}

{# A real value of '*' must not pass for the pooled slice. #}
{% macro slice_name(value) -%}
    case {{ value }} when '' then '(none)' when '*' then '(*)' else {{ value }} end
{%- endmacro %}

{% macro is_full_refresh() -%}
    {{ 'true' if flags is defined and flags.FULL_REFRESH else 'false' }}
{%- endmacro %}
