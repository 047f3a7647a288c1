-- An invoice without a discount is due in full.

select staged.invoice_id
from {{ ref('stg_billing__invoices') }} as staged
inner join {{ ref('fct_invoices') }} as mart on staged.invoice_id = mart.invoice_id
where staged.discount_pct is null and mart.amount_due != staged.amount
