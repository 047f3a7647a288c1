with source as (

    select * from {{ source('helpdesk', 'exit_surveys') }}

)

select
    survey_id,
    subscription_id,
    answered_at,
    coalesce(lower(reason), 'unknown') as reason,
    coalesce(nullif(trim(next_service), ''), 'none') as next_service,
    lower(trim(coalesce(country, 'unknown'))) as country
from source
