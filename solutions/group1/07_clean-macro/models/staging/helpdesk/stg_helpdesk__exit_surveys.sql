with source as (

    select * from {{ source('helpdesk', 'exit_surveys') }}

)

select
    survey_id,
    subscription_id,
    answered_at,
    {{ clean_label('reason') }} as reason,
    {{ clean_label('next_service', fallback='none') }} as next_service,
    {{ clean_label('country') }} as country
from source
