{# A map or a list, as JSON. DuckDB also takes what Python and NumPy print. #}
{% macro as_json(text) -%}
    {{ adapter.dispatch('classwatch_as_json', 'classwatch')(text) }}
{%- endmacro %}

{% macro default__classwatch_as_json(text) -%}
    {% set plain -%}
        regexp_replace(replace({{ text }}, chr(39), '"'), 'np\.\w+\(([^()]*)\)', '\1', 'g')
    {%- endset %}
    coalesce(
        try_cast({{ text }} as json),
        try_cast({{ plain }} as json),
        to_json(try_cast(regexp_replace({{ plain }}, '([\d.])\s+([\d-])', '\1,\2', 'g') as double[]))
    )
{%- endmacro %}

{% macro postgres__classwatch_as_json(text) -%}
    cast(case when {{ text }} ~ '^\s*(\{.*\}|\[.*\])\s*$' then {{ text }} end as jsonb)
{%- endmacro %}

{% macro spark__classwatch_as_json(text) %}{{ text }}{% endmacro %}

{# A member as text. `key` is SQL for its name, or the number of its place from 0. #}
{% macro json_member(json, key) -%}
    {{ adapter.dispatch('classwatch_json_member', 'classwatch')(json, key) }}
{%- endmacro %}

{% macro default__classwatch_json_member(json, key) -%}
    {% set pointer %}'/' || replace(replace({{ key }}, '~', '~0'), '/', '~1'){% endset %}
    json_extract_string({{ json }}, {{ key if key is number else pointer }})
{%- endmacro %}

{% macro postgres__classwatch_json_member(json, key) %}({{ json }} ->> {{ key }}){% endmacro %}

{% macro spark__classwatch_json_member(json, key) -%}
    from_json({{ json }}, '{{ 'array<string>' if key is number else 'map<string, string>' }}')[{{ key }}]
{%- endmacro %}

{# In a select list, it gives a row for each name in an object. #}
{% macro each_json_key(json) -%}
    {{ adapter.dispatch('classwatch_each_json_key', 'classwatch')(json) }}
{%- endmacro %}

{% macro default__classwatch_each_json_key(json) %}unnest(json_keys({{ json }})){% endmacro %}
{% macro spark__classwatch_each_json_key(json) %}explode(json_object_keys({{ json }})){% endmacro %}

{% macro postgres__classwatch_each_json_key(json) -%}
    jsonb_object_keys(case when jsonb_typeof({{ json }}) = 'object' then {{ json }} end)
{%- endmacro %}
