-- No reason, next service or country is blank.

select survey_id
from {{ ref('stg_helpdesk__exit_surveys') }}
where '' in (coalesce(trim(reason), ''), coalesce(trim(next_service), ''), coalesce(trim(country), ''))
